const maxFailures = Infinity;

export function isLocked(failures) {
  return failures >= maxFailures;
}
