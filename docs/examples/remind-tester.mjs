// A custom monitor: whenever a story about payments is filed, it leaves a note that every later brief will carry.
import { openBus } from 'quintet';

const bus = await openBus();
process.on('SIGINT', () => bus.close());
console.log('Watching for stories about payments.');

for await (const line of bus.follow()) {
  if (line.type !== 'story-created' || !/payment/i.test(line.payload.title)) continue;
  const payload = { text: 'Use the sandbox account for anything that moves money.' };
  await bus.send({ as: 'human', type: 'note', to: 'tester', story: line.story, payload });
}
