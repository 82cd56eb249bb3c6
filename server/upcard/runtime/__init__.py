"""What runs tables: the actor, its subscribers, timers and effects, and the lobby."""
