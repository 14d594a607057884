import { examineGitHub } from '../github/doctor.ts';
import type { Examination } from './finding.ts';
import { examineClaudeCode, examineGit, examineNode, examineVersions } from './programs.ts';
import { examineBus, examineChecks, examineConfig, examineLeases, examineTroubles } from './project.ts';
import { examineRules } from './rules.ts';
import { examineSharing } from './shared.ts';
import { examineSlack } from './slack.ts';
import { examineWords } from './words.ts';
import { examineWorktrees } from './worktrees.ts';

/** Everything that `quintet doctor` looks at, by the heading that it prints. */
export const EXAMINATIONS: Record<string, Examination> = {
  Node: examineNode,
  git: examineGit,
  'Claude Code': examineClaudeCode,
  versions: examineVersions,
  config: examineConfig,
  checks: examineChecks,
  prompts: examineWords,
  rules: examineRules,
  bus: examineBus,
  machines: examineSharing,
  leases: examineLeases,
  worktrees: examineWorktrees,
  GitHub: examineGitHub,
  Slack: examineSlack,
  clerk: examineTroubles,
};
