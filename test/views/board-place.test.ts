import { expect } from 'vitest';
import { appendLine, axeFaults, openPage, PHONE, stagedBoard, startBoard } from '../support/board.ts';
import { needs, SLOW } from '../support/needs.ts';
import { CONFIG } from '../support/repo.ts';
import { STORY } from '../support/story.ts';
import { developer, manager } from '../support/world.ts';

const browse = needs('chromium');
const focused = (page) => page.evaluate(() => document.activeElement.getAttribute('href'));

browse('search takes the keyboard, and Back and reload keep the search, the scroll and the focus', async () => {
  const { world, link } = await stagedBoard();
  for (let at = 1; at <= 60; at++) world.create({ title: `Story number 1-${at}` });
  const { page, region, faults } = await openPage(link);
  const matches = region('Stories that match');
  await region('Stories').waitFor();
  await page.getByRole('searchbox').pressSequentially('#1');
  await page.keyboard.press('Enter');
  await page.getByRole('heading', { name: /^001/ }).waitFor();
  await page.goBack();
  await matches.getByText('50 of 60 shown').waitFor();
  await page.getByRole('searchbox').focus();
  for (let step = 0; step < 41; step++) await page.keyboard.press('ArrowDown');
  await page.keyboard.press('ArrowUp');
  const place = async () => [await focused(page), await page.evaluate(() => scrollY)];
  const left = await place();
  expect([left[0], left[1] > 0]).toEqual(['#/story/022', true]);
  await page.keyboard.press('Enter');
  await page.getByRole('heading', { name: /^022/ }).waitFor();
  await page.goBack();
  await expect.poll(place).toEqual(left);
  await page.reload();
  await expect.poll(place).toEqual(left);
  expect([await page.getByRole('searchbox').inputValue(), await axeFaults(page)]).toEqual(['#1', []]);
  await matches.getByRole('button', { name: 'Show more' }).click();
  await matches.getByRole('link').nth(59).waitFor();
  await page.reload();
  await matches.getByRole('link').nth(59).waitFor();

  await page.keyboard.press('Escape');
  await region('Hill').getByRole('button', { name: '+57' }).click();
  await region('Hill').getByText('20 more; search finds them').waitFor();
  expect(faults).toEqual([]);
});

browse('seven tabs are all live, and what was said while the board was down goes when it is back', SLOW, async () => {
  const { repo, world, link, board } = await stagedBoard();
  world.create();
  const { page, region } = await openPage(link);
  const tabs = [];
  while (tabs.length < 6) {
    tabs.push(await page.context().newPage());
    await tabs.at(-1).goto(link);
  }
  world.send(manager, 'question', { text: 'Which?', recommended: 'This', reversible: false });
  for (const tab of tabs) await tab.getByText('Which?', { exact: true }).waitFor();
  await tabs[5].getByRole('searchbox').fill('story');
  await tabs[5].getByText('1 story.').waitFor();
  for (const tab of tabs) await tab.close();

  await board.stop();
  await page.getByText('Reconnecting').waitFor();
  await page.getByRole('button', { name: 'Use the recommendation' }).click();
  await page.getByText('The board is not running').waitFor();
  await startBoard(repo);
  await page.getByText('The board is not running').waitFor({ state: 'hidden' });

  const config = repo.read(CONFIG);
  repo.write({ [CONFIG]: '{"checks": [' });
  await region('Needs you').getByText('quintet.json').waitFor();
  repo.write({ [CONFIG]: config });
  await region('Needs you').getByText('quintet.json').waitFor({ state: 'hidden' });
});

browse('a large sprint can be read on a phone, and nothing is hidden by bookkeeping or cut in silence', async () => {
  const { repo, world, link } = await stagedBoard();
  const outside = world.create({ title: 'From before the sprint' });
  const items = Array.from({ length: 12 }, (_, at) => ({
    item: `s${at}`,
    ...(at < 2 ? { depends_on: [], after: [outside] } : { depends_on: [`s${at - 2}`] }),
  }));
  const { payload } = world.send('human', 'sprint-started', {
    sprint: 's',
    limit: 2,
    budget: {},
    autoMerge: false,
    items,
  });
  for (const { item, story } of payload.stories)
    world.send('human', 'story-created', { ...STORY, title: `Story ${item}` }, { facts: { reserved: story } });
  for (const story of Object.keys(world.state.stories))
    world.send(developer, 'usage-recorded', { cost: 1, input: 1, output: 1, cacheRead: 1, cacheWrite: 1 }, { story });
  world.claim(developer);
  appendLine(repo, 'human', 'seen', {}, { times: 2100 });
  const { page, region, faults } = await openPage(link, PHONE);
  const graph = region('Sprint: s');
  await graph.getByText('From before the sprint').waitFor();
  const heights = await graph
    .locator('.title')
    .evaluateAll((all) => all.map((title) => title.getBoundingClientRect().height));
  expect([heights.length, Math.min(...heights) >= 16, await graph.locator('.head').count()]).toEqual([13, true, 12]);
  await region('Latest').getByText('Story s11').waitFor();
  await region('Cost').getByText('5 cheaper not shown').waitFor();
  await region('Stories').getByText('(no process)').waitFor();
  expect(await region('Agents').innerText()).toMatch(/\(no process\).*\d{4}-\d\d-\d\d \d\d:\d\d/s);
  expect([await axeFaults(page), faults]).toEqual([[], []]);
});
