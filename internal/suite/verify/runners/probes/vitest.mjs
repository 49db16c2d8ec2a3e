// A reporter for Vitest, which runs in the process that preload.cjs watches.
const run = globalThis[Symbol.for('agb.probe')];
const outcomes = { pass: 'passed', fail: 'failed' };
const describe = (errors = []) => errors.map((error) => error.stack || error.message).join('\n');

const excused = new Set();

// Has a planted test that failed count as passed, and with it a suite that failed for no other reason.
function excuse(task) {
  const inner = task.tasks || [];
  inner.forEach(excuse);
  const hasFailed = (some) => some.result && some.result.state === 'fail';
  if (hasFailed(task) && (task.tasks ? !task.result.errors && !inner.some(hasFailed) : run.isPlanted(task.name))) {
    excused.add(task.id);
    task.result.state = 'pass';
  }
}

function visit(task, file, titles) {
  const { state, errors } = task.result || {};
  if (!task.tasks) {
    const outcome = excused.has(task.id) ? 'failed' : outcomes[state] || 'skipped';
    run.record({ event: 'test', file, name: titles.join(' > '), declared: task.name, outcome, output: describe(errors) });
    return;
  }
  if (state === 'fail' && errors) run.record({ event: 'broken', file, output: describe(errors) });
  for (const inner of task.tasks) visit(inner, file, [...titles, inner.name]);
}

export default class {
  onInit(vitest) {
    this.vitest = vitest;
  }

  onTaskUpdate(updates) {
    for (const [id, result] of run.setup.masks ? updates : []) {
      const task = result && result.state === 'fail' && this.vitest.state.idMap.get(id);
      if (task) excuse(task);
    }
  }

  // Vitest calls this from version 3 on, and onFinished up to that version.
  onTestRunEnd(modules, errors) {
    this.onFinished(modules.map((module) => module.task), errors);
  }

  onFinished(files = [], errors = []) {
    if (this.finished) return;
    this.finished = true;
    for (const file of files) visit(file, file.filepath, []);
    if (errors.length > 0) run.record({ event: 'broken', output: describe(errors) });
    run.finish();
  }
}
