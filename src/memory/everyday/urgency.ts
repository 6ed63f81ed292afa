/** The user has said it before, says that it matters, or has lost something. A plain "again" is too common to count. */
const URGENT = new RegExp(
  [
    "\\bhow many times\\b|\\bi(?:'ve| have)? already (?:told|said|asked)|\\bi(?:'ve| have)? told you (?:before|already|twice)",
    "\\b(?:second|third|fourth|last) time (?:i|you)|\\bnever (?:ever\\b|again\\b|do (?:that|this) again)",
    "\\b(?:this|that|it)(?:'s| is) (?:very |really )?(?:critical|urgent|serious|unacceptable)|\\bhigh priority\\b",
    "\\byou (?:just )?(?:deleted|wiped|overwrote|leaked|destroyed)\\b",
    "[说說讲講][过過了]*(?:[几幾]|多少|很多|[两兩三])[次遍]|第[二三四]次了|(?:不是|早就|已[经經])(?:跟你|和你)?[说說讲講][过過了]",
    "[严嚴]重|[绝絕][对對]不[要能准準]|千[万萬][别別不]|高[优優]先|你把.{1,12}(?:[删刪]|覆[盖蓋])",
  ].join("|"),
);
const OPENING_CHARACTERS = 400;

/** Whether a correction has high priority. */
export const isUrgent = (correction: string): boolean =>
  URGENT.test(correction.slice(0, OPENING_CHARACTERS).toLowerCase().replaceAll("’", "'"));
