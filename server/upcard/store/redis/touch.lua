#!lua flags=allow-oom
-- A write that leaves nothing behind, for a WAIT to follow.

redis.call('SET', KEYS[1], '')
return redis.call('DEL', KEYS[1])
