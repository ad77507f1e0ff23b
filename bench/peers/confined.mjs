import { execFile } from 'node:child_process';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const HERE = dirname(fileURLToPath(import.meta.url));
/** Any port is free in a new network namespace, so project files can name the server before it starts. */
const PORT = 8797;
const TIMED_OUT = [124, 137];

export const MODEL_URL = `http://127.0.0.1:${PORT}/v1`;

/**
 * Runs a command under with-server.sh, where `node` is the given binary, and stops it at `limit` seconds. `serverFlags`
 * go to the stand-in model, and `beside` is a Node program that is started first and is not timed.
 */
export async function runConfined({ cwd, command, env, beside }, { node, count, concurrency, serverFlags, limit }) {
  const flags = `--port ${PORT} ${serverFlags}`;
  const args = [join(HERE, 'with-server.sh'), flags, 'bash', join(HERE, 'timed.sh'), String(limit), ...command];
  const PATH = [dirname(node), process.env.PATH, '/usr/sbin'].join(delimiter);
  const options = { cwd, env: { ...env, PATH, N: count, CONCURRENCY: concurrency ?? '', BESIDE: beside } };
  const { stdout, stderr } = await new Promise((resolve) => {
    execFile('bash', args, options, (error, stdout, stderr) => resolve({ stdout, stderr: stderr || error?.message }));
  });
  const report = /microseconds (\d+) kibibytes (\d+)\nexit (\d+) stats (\{.*\})/.exec(stdout);
  if (!report) throw new Error(`it could not be confined and timed\n${stderr}`);
  const [microseconds, kibibytes, code] = report.slice(1, 4).map(Number);
  return { seconds: microseconds / 1e6, mebibytes: kibibytes / 1024, code, stats: JSON.parse(report[4]), stderr };
}

/** Throws unless the command exits with 0 after exactly `calls` answered model calls, or is stopped at the limit. */
export async function timeConfined({ calls, ...driver }, { latency = 0, ...workload }) {
  const serverFlags = `--latency ${latency}`;
  const { seconds, mebibytes, code, stats, stderr } = await runConfined(driver, { ...workload, serverFlags });
  const answered = stats.outcomes.ok ?? 0;
  if (TIMED_OUT.includes(code) && seconds >= workload.limit) return { seconds, stoppedAt: answered / calls };
  if (code !== 0) throw new Error(`it exited with ${code}\n${stderr}`);
  if (answered !== calls) throw new Error(`it made ${answered} model calls, not ${calls}\n${stderr}`);
  return { seconds, mebibytes };
}
