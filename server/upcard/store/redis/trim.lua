-- Drops a log's entries below position ARGV[1]. Redis would keep an empty stream for ever.

redis.call('XTRIM', KEYS[1], 'MINID', ARGV[1])
if redis.call('XLEN', KEYS[1]) == 0 then redis.call('DEL', KEYS[1]) end
