/** A vitest reporter that fails the run if any test or suite was skipped or is a todo. */
export default class NoSkips {
  onTestRunEnd(modules) {
    const skipped = modules.flatMap(({ children }) => [
      ...children.allTests('skipped'),
      ...[...children.allSuites()].filter(({ options }) => options.mode === 'todo'),
    ]);
    for (const { module, fullName } of skipped) console.error(`Not run: ${module.relativeModuleId} > ${fullName}`);
    if (skipped.length > 0) process.exitCode = 1;
  }
}
