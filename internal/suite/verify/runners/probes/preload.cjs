// Node loads this first in every process. In one that turns out to be a test runner, it
// plants the failing tests and has the results reported by name.
'use strict';
const fs = require('fs');
const path = require('path');

const home = __dirname;
const run = { record, finish, isPlanted, setup: null, report: null, failed: false, plantFailed: false };
const { writeSync } = fs;
const { stringify } = JSON;

function isPlanted(name = '') {
  return name.includes(run.setup.mark);
}

function record(fields) {
  if (fields.outcome === 'failed' || fields.event === 'broken') {
    run[isPlanted(fields.name) ? 'plantFailed' : 'failed'] = true;
  }
  writeSync(run.report, stringify(fields) + '\n');
}

function finish() {
  record({ event: 'end', inputs: [process.execPath, ...Object.keys(require.cache)] });
}

function readSetup() {
  return (run.setup = run.setup || JSON.parse(fs.readFileSync(path.join(home, 'node.json'), 'utf8')));
}

// Runners of several workspaces may run at once, so a file is replaced in one step.
function copyPlants(version) {
  for (const plant of run.setup.plants) {
    const content = fs.readFileSync(plant[version]);
    if (fs.existsSync(plant.path) && !content.equals(fs.readFileSync(plant.path))) {
      const draft = `${plant.path}.${process.pid}`;
      fs.writeFileSync(draft, content, { mode: fs.statSync(plant.path).mode });
      fs.renameSync(draft, plant.path);
    }
  }
}

function openReport(runner) {
  readSetup();
  run.report = fs.openSync(path.join(home, 'reports', `probe-${process.pid}-${Date.now()}`), 'a');
  record({ event: 'start', runner });
}

// Failed tests are judged by name, and the rest of the command goes on. Each runner is kept from
// counting the planted failures, so that it still makes its own checks, such as that of coverage.
function maskFailures() {
  if (run.plantFailed && !run.failed && Number(process.exitCode)) record({ event: 'objected' });
  if (run.plantFailed || run.failed) process.exitCode = 0;
}

// The plants stay only while a runner runs, so a linter in the same command never sees them.
function plant() {
  readSetup();
  const active = path.join(home, 'active');
  const marker = path.join(active, String(process.pid));
  fs.writeFileSync(marker, '');
  copyPlants('planted');
  const emit = process.emit;
  process.emit = function (event, ...args) {
    const handled = emit.call(this, event, ...args);
    if (event === 'exit' && fs.existsSync(marker)) {
      fs.unlinkSync(marker);
      if (fs.readdirSync(active).length === 0) copyPlants('original');
      if (run.setup.masks) maskFailures();
    }
    return handled;
  };
}

// A runner that a test starts is that test's own business.
function leaveChildrenAlone() {
  delete process.env.AGB_PROBE;
}

function start(runner) {
  openReport(runner);
  plant();
  leaveChildrenAlone();
  globalThis[Symbol.for('agb.probe')] = run;
}

function addArguments(...added) {
  const isBail = (arg) => /^(-b|--bail(=.*)?)$/.test(arg);
  const kept = process.argv.filter(
    (arg, i, all) => !run.setup.masks || !(isBail(arg) || (/^\d+$/.test(arg) && isBail(all[i - 1]))),
  );
  const dashes = kept.includes('--') ? kept.indexOf('--') : kept.length;
  kept.splice(dashes, 0, ...added, ...(run.setup.masks ? ['--bail=0'] : []));
  process.argv = kept;
}

function watchJest() {
  start('jest');
  addArguments('--reporters=default', `--reporters=${path.join(home, 'jest.cjs')}`);
}

function watchVitest() {
  start('vitest');
  addArguments('--reporter=dot', `--reporter=${path.join(home, 'vitest.mjs')}`);
}

// Mocha's program may start the real one as a child, so the report opens with the run itself.
function watchMocha(program) {
  const exported = require(program.replace(/([\\/]mocha)[\\/](bin|lib)[\\/].*$/, '$1'));
  const Mocha = exported.default || exported;
  const { Runner, Suite } = Mocha;
  plant();
  if (run.setup.masks) {
    const { bail } = Suite.prototype;
    Suite.prototype.bail = function (...args) {
      return bail.apply(this, args.map(() => false));
    };
    const { run: runFiles } = Mocha.prototype;
    Mocha.prototype.run = function (...args) {
      this.options.bail = false; // Parallel runs go by this.
      return runFiles.apply(this, args);
    };
  }
  const { emit } = Runner.prototype;
  const outcomes = { pass: 'passed', fail: 'failed', pending: 'skipped' };
  let outermost;
  Runner.prototype.emit = function (event, test, error) {
    if (event === 'start' && !outermost) {
      outermost = this;
      openReport('mocha');
      leaveChildrenAlone();
    }
    if (this === outermost && outcomes[event]) {
      const output = error ? String(error.stack || error.message || error) : '';
      const file = test.file || (test.parent && test.parent.file);
      if (test.type === 'hook') record({ event: 'broken', file, output });
      else record({ event: 'test', file, name: test.fullTitle(), declared: test.title, outcome: outcomes[event], output });
      if (event === 'fail' && run.setup.masks && isPlanted(test.title)) this.failures--;
    }
    if (this === outermost && event === 'end') finish();
    return emit.apply(this, arguments);
  };
  fs.writeFileSync(path.join(home, 'reports', 'started-mocha'), '');
}

// Node fixes its reporters before it loads this file, so it is started again with ours.
function watchNodeTest() {
  start('node:test');
  const options = process.execArgv.filter(
    (arg, i, all) => !/^--test-reporter/.test(arg) && !/^--test-reporter(-destination)?$/.test(all[i - 1]),
  );
  const events = path.join(home, `events-${process.pid}`);
  const reporter = require('url').pathToFileURL(path.join(home, 'node-test.cjs'));
  const inherited = (process.env.NODE_OPTIONS || '').replace(/--test-reporter(-destination)?[= ]\S+/g, '');
  const { status } = require('child_process').spawnSync(
    process.execPath,
    [...options, `--test-reporter=${reporter}`, `--test-reporter-destination=${events}`, ...process.argv.slice(1)],
    { stdio: 'inherit', env: { ...process.env, NODE_OPTIONS: inherited, AGB_TODO: run.setup.masks ? 'planted' : '' } },
  );
  const lines = fs.existsSync(events) ? fs.readFileSync(events, 'utf8').split('\n') : [];
  lines.slice(0, -1).forEach((line) => record(JSON.parse(line)));
  process.exit(status === null ? 1 : status);
}

function isNodeTestFile(program) {
  const isPlanted = !program.includes('node_modules') && readSetup().plants.some((plant) => plant.path === program);
  return isPlanted && /['"]node:test['"]/.test(fs.readFileSync(program, 'utf8'));
}

function mainProgram() {
  const named = process.argv[1] || '';
  return fs.existsSync(named) ? fs.realpathSync(named) : named;
}

function attach(program) {
  const is = (pattern) => pattern.test(program.replace(/\\/g, '/'));
  if (is(/\/node_modules\/(jest(-cli)?\/bin\/jest|react-scripts\/scripts\/test)\.js$/)) watchJest();
  else if (is(/\/node_modules\/vitest\/vitest\.mjs$/)) watchVitest();
  else if (is(/\/node_modules\/mocha\/(bin\/_?mocha|lib\/cli\/cli)(\.[cm]?js)?$/)) watchMocha(program);
  // Yarn puts its own Node first on the path, ahead of the script that keeps this file in NODE_OPTIONS.
  else if (is(/\/yarn[^/]*\.c?js$/) && fs.existsSync(path.join(home, 'bin', 'node'))) {
    process.execPath = path.join(home, 'bin', 'node');
  }
}

// A wrapper, such as babel-node or nyc before version 15, starts the runner within its own process.
function followWrappers(program) {
  const Module = require('module');
  const { runMain } = Module;
  Module.runMain = function (...args) {
    if (process.env.AGB_PROBE && mainProgram() !== program) attach((program = mainProgram()));
    return runMain.apply(this, args);
  };
  // That nyc would keep its own files in the home folder, which without overlay mounts tests cannot write.
  process.env.SPAWN_WRAP_SHIM_ROOT = process.env.SPAWN_WRAP_SHIM_ROOT || require('os').tmpdir();
}

if (process.env.AGB_PROBE && require('worker_threads').isMainThread) {
  const program = mainProgram();
  if (process.execArgv.includes('--test') || isNodeTestFile(program)) watchNodeTest();
  attach(program);
  followWrappers(program);
}
