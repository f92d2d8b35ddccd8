// Answers each connection to the given port with one draw from each generator, as lines of a name and a value.
const crypto = require('node:crypto');

// As large as Node's own cache of UUIDs.
const key = crypto.randomFillSync(new Uint8Array(2048));

require('node:net').createServer(client => client.end(`randomBytes ${crypto.randomBytes(8).toString('hex')}
randomUUID ${crypto.randomUUID()}
randomInt ${crypto.randomInt(2 ** 47)}
kept-key ${crypto.createHash('md5').update(key).digest('hex')}
`)).listen(process.argv[2], '127.0.0.1');
