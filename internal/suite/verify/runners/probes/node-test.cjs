// A reporter for node:test, whose lines preload.cjs copies to the report.
'use strict';
const { resolve } = require('path');
const { fileURLToPath } = require('url');

const line = (fields) => JSON.stringify(fields) + '\n';

module.exports = async function* (events) {
  const titles = [];
  let printed = '';
  for await (const { type, data } of events) {
    if (type === 'test:stderr' || type === 'test:stdout') printed = (printed + data.message).slice(-4000);
    if (type === 'test:start') titles.splice(data.nesting, Infinity, data.name);
    if (type !== 'test:pass' && type !== 'test:fail') continue;

    const file = /^file:/.test(data.file) ? fileURLToPath(data.file) : data.file;
    const { error, type: kind } = data.details || {};
    const cause = error && (error.cause || error);
    const output = cause ? String(cause.stack || cause) : '';
    const isFile = data.nesting === 0 && resolve(data.name) === file;
    const failedWithin = error && error.failureType === 'subtestsFailed';
    if (isFile || kind === 'suite') {
      if (error && !failedWithin) yield line({ event: 'broken', file, output: isFile ? printed : output });
    } else {
      const isSkipped = data.skip !== undefined || (data.todo !== undefined && data.todo !== 'planted');
      const outcome = isSkipped ? 'skipped' : error ? 'failed' : 'passed';
      const name = [...titles.slice(0, data.nesting), data.name].join(' > ');
      yield line({ event: 'test', file, name, declared: data.name, outcome, output });
    }
  }
  yield line({ event: 'end', inputs: [process.execPath] });
};
