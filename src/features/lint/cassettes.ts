import { relative } from 'node:path';
import { cassetteFiles, cassettePath, readCassette } from '../../cassette/file.ts';
import type { Project } from '../../project/project.ts';
import { createSimulator } from '../../user/simulator.ts';
import { counted } from '../../util/text.ts';
import { pruneCassettes } from '../cassettes/index.ts';
import { readRecordings } from '../cost/index.ts';
import { invalid, type LintFinding, unlessInvalid } from './finding.ts';

const PRUNE = 'sparring cassettes prune';

export async function cassetteFindings(project: Project): Promise<LintFinding[]> {
  const { root, suite, cassetteFolder: folder } = project;
  const simulators = project.users.map((user) => createSimulator(user, project));
  const owners = new Map(suite.entries.map(({ scenario }) => [cassettePath(folder, scenario.id), scenario]));
  const findings: LintFinding[] = [];
  let reported = 0;
  for (const path of cassetteFiles(folder)) {
    const scenario = owners.get(path);
    const place = { severity: 'warning', file: relative(root, path), scenario: scenario?.id } as const;
    try {
      if (!scenario) {
        reported += readCassette(path).length;
        findings.push({ ...place, rule: 'unused_recordings', message: 'No scenario has this cassette. Delete it.' });
        continue;
      }
      const { stale } = readRecordings(scenario, project, simulators);
      if (stale.length === 0) continue;
      reported += stale.length;
      const message = `${counted(stale.length, 'recording')} can no longer be replayed: the scenario, the clock or the user's model changed. Run the suite, then: ${PRUNE}`;
      findings.push({ ...place, rule: 'stale_recordings', message });
    } catch (error) {
      findings.push(...invalid(error));
    }
  }
  // This is known only where there are complete runs of every agent.
  const pruning = await unlessInvalid(() => pruneCassettes(project, { dryRun: true }));
  const unused = (pruning?.removed ?? 0) - reported;
  if (unused <= 0) return findings;
  const message = `No declared agent used ${counted(unused, 'recording')} in its last run. To remove them: ${PRUNE}`;
  return [...findings, { rule: 'unused_recordings', severity: 'warning', file: relative(root, folder), message }];
}
