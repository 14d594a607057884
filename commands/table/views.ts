import type { Command } from '../call.ts';

export const VIEW_COMMANDS: Command[] = [
  {
    usage: 'status',
    help: 'Show what needs you, the stories and the agents.',
    example: 'quintet status --watch',
    options: { '--json': 'print JSON', '-w, --watch': 'keep it up to date' },
    load: async () => (await import('../status.ts')).status,
  },
  {
    usage: 'board',
    help: 'Serve a live page of the team on this machine, and print its link.',
    example: 'quintet board --port 4700',
    options: { '--port <number>': 'by default the last one used, or any that is free' },
    person: true,
    load: async () => (await import('../board.ts')).board,
  },
  {
    usage: 'why <id>',
    help: 'Show what a story waits for, who owes it and what unblocks it; then its timeline.',
    example: 'quintet why 001',
    options: { '--json': 'print JSON' },
    load: async () => (await import('../why.ts')).why,
  },
  {
    usage: 'log',
    help: 'Print the lines of the bus.',
    example: 'quintet log --story 001 --since 2h --follow',
    options: {
      '--json': 'print JSONL',
      '--story <id>': 'only this story',
      '--role <name>...': 'only from or to this role or agent',
      '--type <type>...': 'only this type',
      '--since <time>': 'only from then on: 2h, 09:30 or 2027-01-02',
      '--until <time>': 'only up to then',
      '-n, --last <count>': 'only this many, from the end',
      '-f, --follow': 'keep printing lines as they come',
    },
    load: async () => (await import('../log.ts')).log,
  },
  {
    usage: 'cost',
    help: 'Show tokens and money by story, sprint and role, and how the cache is doing.',
    example: 'quintet cost',
    options: { '--json': 'print JSON', '--all': 'every story, not only the latest' },
    load: async () => (await import('../cost.ts')).cost,
  },
  {
    usage: 'doctor',
    help: 'Examine the set-up, and say how to fix what is wrong.',
    example: 'quintet doctor --fix',
    options: { '--json': 'print JSON', '--fix': 'mend what can be mended with no loss' },
    load: async () => (await import('../doctor.ts')).doctor,
  },
  {
    usage: 'seen',
    help: 'Clear the notes that wait for you in `status`.',
    example: 'quintet seen',
    person: true,
    load: async () => (await import('../status.ts')).seen,
  },
];
