import type { Integration } from '../../workspace/integrations.ts';
import { allowsCommand } from './allowed-commands.ts';
import { keysOfRole, teamKeys } from './config.ts';

/** What a project shares under `.claude/`. The rest of that folder is the person's own. */
const SHARED = /^(settings\.json|CLAUDE\.md|(commands|agents|skills|rules|hooks|output-styles)(\/.*)?)$/;

function isPrivate(path: string): boolean {
  const inner = /^(?:.*\/)?\.claude(?:$|\/(.*))/s.exec(path);
  const file = inner?.[1] ?? '';
  return /(^|\/)CLAUDE\.local\.md$/.test(path) || (inner !== null && (!SHARED.test(file) || file.includes('.local.')));
}

const installation = () => import('./installation.ts');

export const claudeCode: Integration = {
  agent: {
    name: 'Claude Code',
    programs: ['claude', 'claude-code'],
    shellVariable: 'CLAUDECODE',
    variablePrefixes: ['CLAUDE_', 'ANTHROPIC_'],
    instructionsFile: 'CLAUDE.md',
    localSettings: ['.claude/settings.local.json'],
    loginFiles: ['.claude.json'],
    isPrivate,
  },
  config: teamKeys,
  roleKeys: keysOfRole,
  allowsCommand,
  async restrictsCommand(team, agent, call) {
    if (team.project.config.roles.tester?.agent) return undefined;
    return (await import('./own-settings/restrictions.ts')).restrictionOn(team, agent, call);
  },
  async runner(team) {
    await (await installation()).requireClaude(team.project);
    return (await import('./headless.ts')).headlessRunner(team);
  },
  diagnostic: {
    area: 'Claude Code',
    after: 'git',
    diagnose: async (context) => (await installation()).diagnoseClaudeCode(context),
  },
  installedCopies: async () => (await installation()).installedPlugins(),
};
