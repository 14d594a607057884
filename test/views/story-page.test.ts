import { rmSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { axeFaults, openPage, PHONE, startBoard } from '../support/board.ts';
import { needs, SLOW } from '../support/needs.ts';
import { BUS_FILE, teamRepo } from '../support/repo.ts';
import { advance, claim, createStory, DEVELOPER, TESTER } from '../support/story.ts';
import { developer, GREEN, reviewer, tester, World } from '../support/world.ts';

const filler = (count, word = 'step') => Array.from({ length: count }, (_, at) => `// ${word} ${at}\n`).join('');
const greet = (word, bye) =>
  `/* Says hello,\n   politely. */\nexports.greet = (name) => '${word}, ' + name;\n${filler(8)}exports.bye = () => '${bye}';\n`;
const testOf = (word) =>
  `const assert = require('node:assert');\nassert.equal(require('./greet.js').greet('Al'), '${word}, Al');\n`;

/** Draws the greeting, with a script that must never run. */
const SHOT = `const text = require('./greet.js').greet('Al');
require('node:fs').writeFileSync('page.svg', '<svg xmlns="http://www.w3.org/2000/svg" width="300" height="90"><script>alert(1)</script><rect width="300" height="90" fill="wheat"/><text x="20" y="50">' + text + '</text></svg>');
console.log('C:\\\\temp\\\\__init__.py  says  ' + text);`;

/** A story that is ready to merge, by way of a request, a real proof and real replays. */
async function readyStory() {
  const files = { 'greet.js': greet('Hello', 'Bye'), 'greet.test.js': testOf('Hello') };
  const repo = await teamRepo({ files, config: { checks: ['node greet.test.js'] } });
  repo.write({
    'sketch.svg':
      '<svg xmlns="http://www.w3.org/2000/svg" width="80" height="40"><circle cx="20" cy="20" r="18"/></svg>',
  });
  await repo.send('human', 'request', { text: 'Say Howdy in src/__init__.py, as in sketch.svg' });
  await repo.next('manager');
  await createStory(repo, { acceptance: ['It says Howdy', 'It feels friendly'] });
  await advance(repo, '001', 'building');
  const { worktree } = await claim(repo, DEVELOPER, 'build');
  repo.at(worktree).commit({
    'README.md': '# Howdy\n',
    'greet.js': greet('Howdy', 'So long'),
    'greet.test.js': testOf('Howdy'),
  });
  const done = { summary: 'The greeting is now Howdy.', reason: 'The old wording was the fault.' };
  await repo.send(DEVELOPER, 'story-done', done, { story: '001' });
  await advance(repo, '001', 'testing');
  repo.at((await claim(repo, TESTER, 'test')).worktree).write({ 'shot.js': SHOT });
  const evidence = [{ run: 'node shot.js', expect: 'Howdy, Al', files: ['page.svg'] }, 'It felt *friendly*'];
  await repo.send(TESTER, 'story-verified', { evidence, explored: 'An empty name' });
  await repo.quintet('clerk', '--once');
  return repo;
}

/** Serves a log that was played in memory, which is much quicker than playing it through the CLI. */
async function boardOf(repo, world) {
  repo.write({ [BUS_FILE]: world.lines.map((line) => `${JSON.stringify(line)}\n`).join('') });
  return (await startBoard(repo)).link;
}

/** Submits what has changed in the checkout, as one commit. */
function submit(repo, world) {
  const fork = repo.git('rev-parse', 'HEAD');
  repo.git('add', '--all', '--', '.', ':!implementations');
  repo.git('commit', '--quiet', '--message', 'Change');
  const facts = { fork, commit: repo.git('rev-parse', 'HEAD'), checks: GREEN };
  world.answer(developer, 'story-done', { summary: 'Built it.' }, { facts });
}

const overflow = (page) => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
const button = (within, name) => within.getByRole('button', { name, exact: true });
const fileOf = (page, name) => page.locator('.file', { has: page.getByText(name, { exact: true }) });

needs('chromium')('a person reads the proof, comments on lines, sees what is new, and merges', SLOW, async () => {
  const repo = await readyStory();
  const { link } = await startBoard(repo);
  const { page, faults, region } = await openPage(`${link}#/story/001`);
  await region('In short').getByText('3 files, +4 −3').waitFor();
  expect(await region('In short').textContent()).toMatch(
    /src\/__init__.py.*now Howdy.*old-tests-fail.*old wording was the fault.*greet.js:12.*Unproven.*criterion 2/s,
  );
  const [shown, unproven] = await region('Story and evidence').getByRole('listitem').all();
  expect(await shown.locator('.side pre').allTextContents()).toEqual(
    ['Hello', 'Howdy'].map((word) => `C:\\temp\\__init__.py  says  ${word}, Al`),
  );
  expect(await unproven.textContent()).toMatch(/Unproven.*Tester’s word: It felt \*friendly\*/);
  await expect
    .poll(() => page.evaluate(() => [...document.images].map((each) => each.naturalWidth)))
    .toEqual([80, 300, 300]);
  const [before, after] = await Promise.all((await shown.locator('img').all()).map((image) => image.boundingBox()));
  expect([after.y, after.x > before.x]).toEqual([before.y, true]);

  const code = fileOf(page, 'greet.js');
  await button(code, 'Comment on line 3').click();
  await page.keyboard.type('Use a template');
  expect(await page.locator('.file .name').allTextContents()).toEqual(['greet.js', 'greet.test.js', 'README.md']);
  expect(await code.locator('.untested .hljs-string').allTextContents()).toEqual(["'Bye'", "'So long'"]);
  expect(await code.locator('.hljs-comment').nth(1).textContent()).toBe('   politely. */');

  // By keyboard: an empty comment is dropped, and Escape leads back to the line.
  await code.locator('summary').focus();
  for (const key of ['Tab', 'Enter', 'Escape', 'ArrowDown', 'ArrowDown', 'Enter']) await page.keyboard.press(key);
  await page.keyboard.type('Keep this for Sundays');
  await page.getByPlaceholder('What should change?').fill('Nearly there');
  await page.getByRole('link', { name: '← Board' }).click();
  await page.goBack();
  await page.reload();
  await button(page, 'Finish the review (2 comments)').press('Enter');
  await expect.poll(() => code.getByRole('textbox').count()).toBe(2);
  expect(await axeFaults(page)).toEqual([]);
  await page.keyboard.press('Enter');
  const { commit } = repo.lines('story-done')[0].payload;
  expect((await repo.untilLine('changes-requested')).payload).toEqual({
    text: 'Nearly there',
    commit,
    comments: [
      { file: 'greet.js', line: 3, text: 'Use a template' },
      { file: 'greet.js', text: expect.stringMatching(/^On the removed line 3, `.*Hello.*`: Keep this for Sundays$/) },
    ],
  });
  await button(page, 'Finish the review').waitFor();

  // A comment that is left over from an earlier commit is not shown on the line that has its number now.
  await button(fileOf(page, 'README.md'), 'Comment on line 1').click();
  await page.keyboard.type('Too short');
  const { worktree } = await claim(repo, DEVELOPER, 'build');
  repo.at(worktree).commit({ 'README.md': 'Sundays too.\n# Howdy\n' });
  const done = { summary: 'Howdy.', since_last: 'Added Sundays.', reason: 'As before.' };
  await repo.send(DEVELOPER, 'story-done', done, { story: '001' });
  await button(page, 'New since you looked').click();
  await page.reload();
  await region('Diff').getByText('+Sundays too.').waitFor();
  expect(await page.locator('.file .name, .line.added').allTextContents()).toEqual(['README.md', '1+Sundays too.']);
  expect(await region('Diff').getByRole('textbox').count()).toBe(0);
  expect(await region('Your review').textContent()).toContain(`earlier commit ${commit.slice(0, 12)} Too short`);

  await advance(repo, '001', 'pr-open', { acceptance: ['one', 'two'] });
  await button(page, 'Merge').click();
  await page.locator('.story-head').getByText('merged').waitFor();
  await button(page, 'The whole change').click();
  await code.getByText("'So long'").waitFor();
  expect(await region('In short').textContent()).toMatch(/Say Howdy.*old-tests-fail.*criteria 1, 2/s);
  expect(faults).toEqual([]);
});

needs('chromium')(
  'a large diff lists every file with git’s counts, and reads a patch when it is near',
  SLOW,
  async () => {
    const files = { 'old.js': filler(30), 'gone.js': 'gone\n', tool: 'a file\n', 'run.sh': 'ls\n' };
    const repo = await teamRepo({ files });
    const odd = '<img src=x onerror=alert(1)> [a]*\u202esj.py';
    repo.git('mv', 'old.js', 'new.js');
    for (const name of ['gone.js', 'tool']) rmSync(repo.path(name));
    repo.write({
      ...Object.fromEntries(Array.from({ length: 500 }, (_, at) => [`src/${at + 100}.js`, filler(40, at + 100)])),
      'new.js': `${filler(30)}renamed();\n`,
      'tool/main.js': 'inFolder();\n',
      'a.min.js': `${'x'.repeat(1_100_000)}\n`,
      'big.js': filler(2000),
      'package-lock.json': filler(3000),
      'logo.png': '\0\0',
      [odd]: 'odd = 1\n',
    });
    const world = new World();
    submit(repo, world.advance('building', world.create()));
    const { page, faults, region } = await openPage(`${await boardOf(repo, world)}#/story/001`);
    const jumpTo = (name) =>
      page.getByRole('navigation', { name: 'Changed files' }).getByTitle(name, { exact: true }).click();
    await region('In short').getByText('509 files, +25004 −2').waitFor();
    await jumpTo('src/599.js');
    await fileOf(page, 'src/599.js').getByText('+// 599 39').waitFor();
    expect([await page.locator('.file').count(), await fileOf(page, 'src/350.js').locator('.line').count()]).toEqual([
      509, 0,
    ]);
    for (const [path, name, text] of [
      ['big.js', 'big.js', /large\+2000 −0.*step 1999$/s],
      ['a.min.js', 'a.min.js', /\+1 −0Its diff is over 1 MB/],
      ['new.js', 'old.js → new.js', /renamed\+1 −0.*\+renamed\(\);$/],
      ['gone.js', 'gone.js', /deleted\+0 −1.*-gone$/],
      ['tool', 'tool', /deleted.*-a file$/],
      ['logo.png', 'logo.png', /addedbinary/],
      [odd, odd.replace('\u202e', '\\u202e'), /\+odd = 1$/],
    ]) {
      await jumpTo(path);
      await expect.poll(() => fileOf(page, name).textContent()).toMatch(text);
    }
    expect(await page.locator('.file').last().textContent()).toBe('package-lock.jsonaddedlockfile+3000 −0');
    expect([await page.locator('main img').count(), faults]).toEqual([0, []]);
  },
);

needs('chromium')('on a phone, a person judges plans and a taken answer, comments, and cancels', async () => {
  const repo = await teamRepo();
  const world = new World({ approvePlans: true, designFrom: 5 });
  world.create({ acceptance: ['It prints', 'It beeps'] });
  world.send('human', 'afk-started', { until: world.now + 1000, grace: 0 });
  world.answer(developer, 'question', { text: 'Skip build/**/*.js?', recommended: 'Skip them', reversible: true });
  world.send('clerk', 'question-decided', { question: 'q1' });
  world.takeStep('001').takeStep('001').send('human', 'answer', { question: 'q2', text: 'approve' });
  repo.write({ 'print.py': `print("${'wide '.repeat(60)}")\n` });
  submit(repo, world);
  world.takeStep('001').answer(tester, 'cannot-verify', { criterion: 2, reason: 'There is no speaker here.' });
  world.send('human', 'verdict-overruled', {}, { story: '001' });
  for (const title of ['To approve', 'To reject']) {
    world.create({ title, points: 8 });
    world.answer(developer, 'design-ready', { design: 'Two **layers**' });
    world.answer(developer, 'plan-ready-for-review', { plan: `## Steps\n\n${'1. Step\n'.repeat(60)}` });
    world.answer(reviewer, 'plan-approved');
  }
  const link = await boardOf(repo, world);
  const { page, faults, region } = await openPage(`${link}#/story/001`, PHONE);
  await button(page, 'Comment on line 1').tap();
  await page.keyboard.type('Too wide');
  expect(await region('In short').textContent()).toMatch(
    /overruled.*criterion 2: There is no speaker here.*Skip build\/\*\*\/\*.js\?Skip them Taken while you were away/s,
  );
  expect(await page.locator('.criteria > li').allTextContents()).toEqual([
    expect.stringMatching(/Unproven.*no evidence/),
    expect.stringMatching(/Unproven.*could not verify it: There is no speaker here/),
  ]);
  expect(await overflow(page)).toBe(0);
  expect(await axeFaults(page)).toEqual([]);
  await button(page, 'Keep this answer').tap();
  await page.getByText('You ratified it.').waitFor();
  await page.getByText('Cancel this story…').tap();
  await page.getByPlaceholder('Why?').fill('Not needed');
  await button(page, 'Cancel the story').tap();
  expect(await repo.untilLine('story-cancelled')).toMatchObject({ story: '001', payload: { reason: 'Not needed' } });

  await page.goto(`${link}#/story/002`);
  expect(await region('Design').locator('strong').textContent()).toBe('layers');
  expect(await region('Plan').getByRole('listitem').count()).toBe(60);
  expect(await axeFaults(page)).toEqual([]);
  await button(page, 'Approve the plan').tap();
  await repo.untilLine('answer', ({ story }) => story === '002');
  await page.goto(`${link}#/story/003`);
  await page.getByRole('heading', { name: 'To reject' }).waitFor();
  await region('Plan').getByRole('textbox').fill('Fewer steps');
  await button(page, 'Reject the plan').tap();
  await page.locator('.story-head').getByText('planning').waitFor();
  expect((await repo.status()).stories.slice(-2).map(({ stage }) => stage)).toEqual(['building', 'planning']);
  expect([repo.lines('answer').at(-1).payload.text, faults]).toEqual(['reject: Fewer steps', []]);
});

test('kept files need the key, come only from their own folders, and are never served as a page', async () => {
  const repo = await teamRepo();
  const [page, folder] = ['<script>alert(1)</script>', '.git/quintet/evidence'];
  const names = ['a.html', 'a.svg', 'a.xhtml', 'a.pdf', 'a.PNG', 'a"; é\n.log'];
  repo.write(Object.fromEntries(names.map((name) => [`${folder}/001/${name}`, page])));
  repo.write({ '.git/quintet/attachments/ab/note.txt': 'A note', '.git/quintet/evidence-old/a.log': 'Beside it' });
  symlinkSync(repo.path('README.md'), repo.path(folder, 'link.png'));
  symlinkSync(repo.root, repo.path(folder, 'linked'));
  const { origin, searchParams } = new URL((await startBoard(repo)).link);
  const get = (kind, path, key = searchParams.get('key')) =>
    fetch(`${origin}/kept/${kind}?${new URLSearchParams({ path, key })}`);
  const served = async (name) => {
    const { headers } = await get('evidence', `001/${name}`);
    return ['content-type', 'content-disposition'].map((header) => headers.get(header).split(';')[0]).join(' ');
  };
  expect(await Promise.all(names.map(served))).toEqual([
    'text/plain inline',
    'image/svg+xml attachment',
    'text/plain inline',
    'application/octet-stream attachment',
    'image/png inline',
    'text/plain inline',
  ]);
  expect((await get('evidence', '001/a.html')).headers.get('x-content-type-options')).toBe('nosniff');
  expect(await (await get('attachments', '/before/a/move/attachments/ab/note.txt')).text()).toBe('A note');
  expect([
    (await get('evidence', '001/a.html', '')).status,
    (await get('attachments', 'ab/note.txt', 'x')).status,
  ]).toEqual([401, 401]);
  const outside = [
    '../../config',
    '../evidence-old/a.log',
    repo.path('README.md'),
    'link.png',
    'linked/README.md',
    '../bus.jsonl',
    '001',
    '',
    'a\0',
  ];
  for (const kind of ['evidence', 'attachments'])
    for (const path of outside) expect([path, (await get(kind, path)).status]).toEqual([path, 404]);
});
