// Sends numbered notes for as long as it lives, and prints the name of each once it is acknowledged.
const { writeSync } = require('node:fs');
const { openBus } = require('../../dist/index.cjs');

openBus().then(async (bus) => {
  for (let count = 1; count <= 100_000; count++) {
    const name = `${process.argv[2]}.${count}`;
    const text = `${name} ${'x'.repeat(count % 7 === 0 ? 30_000 : 10)}`;
    await bus.send({ as: 'human', type: 'note', to: 'slacker', payload: { text } });
    writeSync(1, `${name}\n`);
  }
});
