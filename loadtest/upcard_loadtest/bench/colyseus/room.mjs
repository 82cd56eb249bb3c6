// The peer in `upcard-load bench`: a Colyseus room with no game in it. For each action it awaits
// one compare-and-set in Redis, then sends a reply.
//
// Usage: node room.mjs PORT REDIS_URL REPLY.json

import { readFileSync } from "node:fs";

import { Room, Server } from "@colyseus/core";
import { WebSocketTransport } from "@colyseus/ws-transport";
import Redis from "ioredis";

const [port, redisUrl, replyFile] = process.argv.slice(2);
const reply = readFileSync(replyFile, "utf8");
const snapshot = Buffer.alloc(300); // About the size of a private table of Upcard's.

// Commits made in one turn of the event loop share a write, and so an fsync, as Upcard's do.
const redis = new Redis(redisUrl, { enableAutoPipelining: true });
redis.defineCommand("commit", {
  numberOfKeys: 1,
  lua: `if (redis.call('HGET', KEYS[1], 'version') or '0') ~= ARGV[1] then return 0 end
        redis.call('HSET', KEYS[1], 'version', ARGV[1] + 1, 'body', ARGV[2])
        return 1`,
});

class Table extends Room {
  maxClients = 1;
  patchRate = null; // No timer: a reply goes out as soon as its commit is stored.
  version = 0;
  view = JSON.parse(reply);

  onCreate() {
    this.onMessage("play", async (client) => {
      if (!(await redis.commit(`room:${this.roomId}`, this.version, snapshot))) {
        throw new Error("The commit was refused.");
      }
      this.view.version = ++this.version;
      this.tell(client);
    });
  }

  tell(client) {
    client.send("state", this.view);
  }
}

// A broadcast encodes the state once, for everyone in the room.
class SharedTable extends Table {
  maxClients = Infinity;

  tell() {
    this.broadcast("state", this.view);
  }
}

const transport = new WebSocketTransport({ pingInterval: 10_000 }); // As often as Upcard pings.
const server = new Server({ transport, greet: false });
server.define("table", Table);
server.define("shared", SharedTable);
await server.listen(Number(port), "127.0.0.1");
