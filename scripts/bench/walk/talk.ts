import type { Walker } from './walker.ts';

async function ask(walk: Walker): Promise<string> {
  await walk.tool('tester', 'question', { text: `Keep ${walk.name()}?`, recommended: 'Yes', reversible: true });
  return `q${(await walk.state()).counts.questions}`;
}

export async function questions(walk: Walker): Promise<void> {
  await walk.tool('manager', 'answer', { question: await ask(walk), text: 'Yes' });
  const question = await ask(walk);
  await walk.tool('manager', 'question-escalated', { question });
  walk.cli('answer', question, 'Yes');
}

export async function absence(walk: Walker): Promise<void> {
  walk.cli('afk');
  const [kept, replaced] = [await ask(walk), await ask(walk)];
  for (const question of [kept, replaced]) await walk.tool('manager', 'question-escalated', { question });
  walk.cli('clerk --once');
  walk.cli('back');
  walk.cli('ratify', kept);
  walk.cli('overturn', replaced, 'No');
}

export async function notes(walk: Walker): Promise<void> {
  await walk.tool('manager', 'note', { to: 'human', text: 'Hello' });
  walk.cli('seen');
  walk.cli('note', 'manager', 'Hello');
  walk.cli('send', 'note', '--as', 'human', '--to', 'manager', '--payload', '{"text":"Hello"}');
  walk.cli('inbox', '--as', 'manager');
  walk.cli('pause');
  walk.cli('resume');
}

export async function slack(walk: Walker): Promise<void> {
  const { bus } = walk.team;
  const answers = { 'slack-reply': { text: 'Hello' }, 'work-requested': { summary: 'A flag', reply: 'On it' } };
  for (const [tool, input] of Object.entries(answers)) {
    const payload = { channel: 'C1', ts: String(Date.now()), user: 'U1', text: 'Hello', earlier: [], attachments: [] };
    await bus.send({ from: 'clerk', type: 'slack-message', payload });
    await walk.answer('slacker', tool, input);
  }
  walk.cli('slack setup --manifest');
}

export async function views(walk: Walker): Promise<void> {
  for (const command of ['status', 'team', 'cost', 'story list', 'log --last 20', 'log --story 001', 'init', '--help'])
    walk.cli(command);
  walk.cli('completion', 'bash');
  walk.cli('doctor');
  await walk.tool('manager', 'status');
}
