/** The state of one word after its steps. Must agree with `Replay` in corrections/replay.py. */
class Replay {
  /**
   * @param {Snapshot} seen
   * @param {Iterable<Step>} steps In any order.
   */
  constructor(seen, steps) {
    this.steps = [...steps].sort((a, b) => a.time - b.time || (a.id < b.id ? -1 : 1));
    /** @type {Map<string, ?number>} Usage id → sense id. */
    this.assignments = new Map(Object.entries(seen).map(([usageId, [senseId]]) => [usageId, senseId]));
    this.snapshotIds = new Set([...this.assignments.values()].filter(Boolean));
    this.splitIds = numberSplits(this.steps, this.snapshotIds);
    this.appliedSplitIds = new Map();
    this.definitions = new Map();
    this.posTags = new Map();
    /** @type {Map<string, string>} Step id → why that step did not take effect. */
    this.skipReasons = new Map();
    const undoneIds = new Set(this.steps.map((step) => step.target));
    this.activeSteps = this.steps.filter((step) => step.action !== "undo" && !undoneIds.has(step.id));
    for (const step of this.activeSteps) this.applyStep(step);
  }

  /** @returns {number} A sense id that is larger than those of the snapshot and of all applied splits. */
  get nextSenseId() {
    return 1 + Math.max(0, ...this.snapshotIds, ...this.appliedSplitIds.values());
  }

  /**
   * @param {number} senseId
   * @returns {SenseKey} The key by which a new step must refer to the sense.
   */
  getSenseKey(senseId) {
    return [...this.appliedSplitIds].find(([, id]) => id === senseId)?.[0] ?? senseId;
  }

  /**
   * @param {SenseKey} key
   * @returns {number|string} The sense id for a message, even if the sense does not exist.
   */
  getSenseLabel(key) {
    return this.splitIds.get(key) ?? key;
  }

  /**
   * @param {SenseKey} key
   * @returns {number} The sense id, or 0, which no sense has, if its split is not in effect.
   */
  resolveSense(key) {
    return typeof key === "string" ? this.appliedSplitIds.get(key) ?? 0 : key;
  }

  /**
   * @param {Step} step
   * @returns {string} Why the step cannot be applied to the current state, or "" if it can.
   */
  findSkipReason(step) {
    const senseIds = new Set(this.assignments.values());
    const missingKey = (step.action === "split" ? [] : [step.sense, step.into])
      .find((key) => key !== undefined && !senseIds.has(this.resolveSense(key)));
    if (missingKey !== undefined) return `sense ${this.getSenseLabel(missingKey)} no longer exists`;
    return step.usages?.some((usageId) => !this.assignments.has(usageId)) ? "a usage is not in this sample" : "";
  }

  /** @param {Step} step Applied, or recorded in `skipReasons`. */
  applyStep(step) {
    const reason = this.findSkipReason(step);
    if (reason) {
      this.skipReasons.set(step.id, reason);
      return;
    }
    if (step.action === "split") this.appliedSplitIds.set(step.id, this.splitIds.get(step.id));
    const senseId = this.resolveSense(step.action === "split" ? step.id : step.sense) ?? null;
    if (step.definition) this.definitions.set(senseId, step.definition);
    if (step.pos) this.posTags.set(senseId, step.pos);
    if (step.action === "merge") {
      for (const [usageId, id] of this.assignments) if (id === senseId) this.assignments.set(usageId, this.resolveSense(step.into));
    }
    for (const usageId of [...step.usages ?? [], ...step.inferredUsages ?? []]) this.assignments.set(usageId, senseId);
  }
}

/**
 * @param {Step[]} steps In replay order.
 * @param {Set<number>} snapshotIds
 * @returns {Map<string, number>} Each split's sense id, by step id: the one that it requests, unless that is in use.
 */
function numberSplits(steps, snapshotIds) {
  const senseIds = new Map();
  const currentSplits = new Map();
  const serialiseSplit = (split) => JSON.stringify([split.sense, split.usages]);
  for (const step of steps) {
    if (step.action === "undo") currentSplits.delete(step.target);
    if (step.action !== "split") continue;
    const usedIds = [...snapshotIds, ...[...currentSplits.keys()].map((stepId) => senseIds.get(stepId))];
    const duplicate = [...currentSplits.values()].find((split) => serialiseSplit(split) === serialiseSplit(step));
    const unusedId = usedIds.includes(step.sense) ? Math.max(...usedIds) + 1 : step.sense;
    senseIds.set(step.id, duplicate ? senseIds.get(duplicate.id) : unusedId);
    currentSplits.set(step.id, step);
  }
  return senseIds;
}
