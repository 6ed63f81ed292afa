/** Where each trigger trips, by its name. `invalid` has no threshold. */
export const THRESHOLDS = {
  /** Uses in a row. */
  consecutive_failures: 3,
  /** Seconds. */
  slow: 180,
  /** A score from 0 to 1. */
  low_quality: 0.6,
  /** Uses that drew the same correction. */
  repeated_correction: 2,
  /** Times that one error was seen. */
  repeated_error: 3,
  /** Conversations that held one kind of request, which no skill serves. */
  repeated_request: 3,
  /** Days running. */
  silent: 3,
  /** Failed calls in a row to one address. */
  dead_source: 3,
  /** Days. */
  unused: 30,
  /** The share of their own wording that two skills have in common. */
  overlap: 0.6,
};

export type Thresholds = typeof THRESHOLDS;
