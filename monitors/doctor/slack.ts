import { ofTeam } from './finding.ts';

export const examineSlack = ofTeam(async ({ project: { config } }) =>
  config.slack.channel ? (await import('../slack/setup.ts')).checkSlack(config.slack) : [],
);
