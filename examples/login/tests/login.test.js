import assert from "node:assert";
import test from "node:test";

import { isLocked } from "../src/login.js";

// This fails until the ticket is built.
test("an account locks after five failed logins", () => {
  assert.equal(isLocked(4), false);
  assert.equal(isLocked(5), true);
});
