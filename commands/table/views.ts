import type { Command } from '../call.ts';

export const VIEW_COMMANDS: Command[] = [
  {
    usage: 'status',
    help: 'Show what needs you, the stories and the agents.',
    example: 'quintet status',
    options: { '--json': 'print JSON' },
    load: async () => (await import('../status.ts')).status,
  },
  {
    usage: 'log',
    help: 'Print the lines of the bus.',
    example: 'quintet log --story 001',
    options: { '--json': 'print JSONL', '--story <id>': 'only this story' },
    load: async () => (await import('../log.ts')).log,
  },
];
