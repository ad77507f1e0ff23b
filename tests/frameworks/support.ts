import { symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { runSuite } from '../../src/run/execute.ts';
import { outcomeOf, projectOf } from '../agent/support.ts';
import { startModel as listen } from './model.mjs';

export const PYTHON = resolve('tests/frameworks/.venv/bin/python');
export const APPS = resolve('tests/frameworks/apps');

/** Also turns the SDKs' telemetry off, and gives them a key. */
export async function startModel(mind) {
  const model = await listen(mind);
  onTestFinished(model.close);
  onTestFinished(() => void vi.unstubAllEnvs());
  const variables = {
    OPENAI_API_KEY: 'sk-test-0123456789abcdefghij',
    ANTHROPIC_API_KEY: 'sk-ant-test-0123456789abcdefghij',
    OPENAI_BASE_URL: model.url,
    OPENAI_AGENTS_DISABLE_TRACING: '1',
    MASTRA_TELEMETRY_DISABLED: '1',
    LANGSMITH_TRACING: 'false',
    PYDANTIC_AI_NO_BANNER: '1',
  };
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  return model;
}

/** A project in which the SDKs of this folder are installed. */
export async function projectWithSdks(system, scenarios, settings) {
  const project = await projectOf(system, scenarios, settings);
  symlinkSync(resolve('tests/frameworks/node_modules'), join(project.root, 'node_modules'), 'junction');
  return project;
}

export async function playWithSdks(system, scenarios, { options, ...settings } = {}) {
  const warnings = [];
  const project = await projectWithSdks(system, scenarios, settings);
  const run = await runSuite(project, { onWarning: (message) => warnings.push(message), ...options });
  return { ...outcomeOf(run), project, warnings };
}

/** Each call as "turn name(to): outcome". */
export function describeCalls(calls) {
  return calls.map(
    ({ turn, name, args, error, no_result }) =>
      `${turn} ${name}(${args.to ?? ''}): ${no_result ?? (error ? 'failed' : 'ok')}`,
  );
}
