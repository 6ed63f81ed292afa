import type { TurnSummary } from "../../sessions/conversation.ts";

// Requests that recur without calling for a skill.

/** A command of the host's, or text that a program put in the user's place. */
const NOT_TYPED = /^[/$<[{!]|\bheartbeat\b/i;
const SMALL_TALK =
  /^(?:(?:hi|hey|hello)\W+)?(?:i(?:'|’| a)m (?:so |feeling |really |very |a bit )|i (?:feel|love|hate|miss)\b|(?:how|who|what) are you\b|how(?:'|’| i)s (?:it|your)\b|(?:are|do) you\b|you(?:'|’| a)re\b|what do you think\b|thank)|^(?:我(?:今天|最近)?(?:好|很|有[點点]|[覺觉]得|心情)|你(?:是|真|好[棒厲厉]|[覺觉]得|喜[歡欢]|叫)|陪我|[謝谢]{2})/i;
const STEERING =
  /^(?:(?:ok(?:ay)?|yes|please|now)\W+)*(?:continue|go on|go ahead|keep going|carry on|proceed|resume|pick up|try again|undo|revert)\b|^(?:好的?|[請请]|[，, ])*(?:[繼继][續续]|接[著着]|再[試试]|撤[銷销]|重[試试])/i;

const EDITS_CODE = /^(?:edit|multiedit|notebookedit|apply_patch|patch|str_replace\w*|replace_string_in_file)$/i;
const CODING = [
  /\b(?:debug|refactor|implement|rebase|lint|compil)\w*|\b(?:stack ?trace|traceback|segfault|typecheck|merge conflicts?)\b/i,
  /\b(?:fix|add|run|rerun|remove|delete|rename|update|write|bump|install|why)\b.{0,50}\b(?:tests?|bugs?|errors?|build|CI|functions?|methods?|class|variables?|imports?|types?|endpoints?|components?|modules?|dependenc\w+|logging|handlers?|warnings?|crash\w*|fail\w+|server)\b/i,
  /^(?:please )?(?:commit|push|git|npm|pip)\b|\b(?:this|the|my) (?:code|codebase|function|repo)\b.{0,20}\b(?:do|does|work)/i,
  /\w\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|rb|php|cpp|cs|swift|vue|s?css)\b|\b[a-z]+[A-Z][a-z]+[A-Z]\w*|\w\(\)/,
  /重[構构]|[調调][試试]|除[錯错]|[報报][錯错]|[編编][譯译]|[單单]元[測测][試试]|(?:修|改|跑|加|提交|[實实][現现作]|[運运執执]行).{0,12}(?:bug|[測测][試试]|代[碼码]|程式|函[數数式]|接口|[組组元]件|[錯错][誤误])/i,
];

/** `ask` is the request without what it pastes. */
export function isOrdinary(ask: string, { tools }: TurnSummary): boolean {
  return (
    [NOT_TYPED, SMALL_TALK, STEERING, ...CODING].some((pattern) => pattern.test(ask)) ||
    tools.some(({ name }) => EDITS_CODE.test(name))
  );
}
