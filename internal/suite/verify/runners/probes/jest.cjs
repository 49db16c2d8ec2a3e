// A reporter for Jest, which runs in the process that preload.cjs watches.
'use strict';
const run = globalThis[Symbol.for('agb.probe')];

module.exports = class {
  onTestResult(_, result) {
    const file = result.testFilePath;
    if (result.testExecError) run.record({ event: 'broken', file, output: result.failureMessage });
    for (const test of result.testResults) {
      run.record({
        event: 'test',
        file,
        name: [...test.ancestorTitles, test.title].join(' > '),
        declared: test.title,
        outcome: ['passed', 'failed'].includes(test.status) ? test.status : 'skipped',
        output: test.failureMessages.join('\n'),
      });
    }
  }

  onRunComplete(_, totals) {
    if (run.setup.masks && !run.failed) Object.assign(totals, { numFailedTests: 0, numFailedTestSuites: 0 });
    run.finish();
  }
};
