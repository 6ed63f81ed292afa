interface Rule {
  /** What an agent, or the proposer, should do about it. It is fixed, so it may leave the machine. */
  remedy: string;
  signs: RegExp;
}

const rule = (remedy: string, english: string, chinese: string): Rule => ({
  remedy,
  signs: new RegExp(`\\b(?:${english})|${chinese}`),
});

/** The first that fits wins, so what names a reason comes before what names a symptom. */
const RULES = {
  "too little verification": rule(
    "Check facts, figures and results before answering.",
    "(?:not|n't|never|without|no|forgot to|skipped(?: the)?|should have) (?:\\w+ )?(?:verif|validat|check|test|confirm|proofread|run(?:ning)? (?:the )?tests)|verif|un(?:verified|tested|checked)|made (?:\\w+ ){0,3}up|invent|hallucinat|fabricat|guess|assum",
    "(?:[没沒未不]有?|忘[了记記]|跳[过過]|缺[少乏]).{0,3}(?:[检檢]查|[测測][试試]|[确確][认認]|核[对對实實])|[验驗][证證]|查[证證]|[编編捏]造|[瞎乱亂][编編猜]|幻[觉覺]",
  ),
  "misread request": rule(
    "Read the request closely, and ask when it can mean two things.",
    "mis(?:read|underst|interpret)|not what (?:i|the user|was)|i (?:meant|was asking)|off.topic|wrong (?:question|task|thing|file|one)|ignored|(?:not|n't) (?:ask|follow (?:the )?(?:instruction|request))",
    "理解[错錯有偏]|[没沒不]有?理解|[误誤][解会會读讀]|答非所[问問]|[跑离離偏][题題]|不是我[要想问問说說]|我的意思|我[问問]的是|看[错錯]|忽略",
  ),
  "too slow": rule(
    "Take fewer steps, and make no needless tool call.",
    "slow|took (?:too|so|very) long|takes? (?:too long|forever)|took forever|too many (?:steps|calls|tool)",
    "慢|太久|耗[时時]|步[骤驟]太多",
  ),
  "tool failure": rule(
    "When a tool or a source fails, try another way, or say plainly what is missing.",
    "time[ds]? ?out|rate.?limit|(?:http|status|error|code|returned|got|gave)(?: an?)?:? ?[45]\\d\\d\\b|40[134]\\b|429\\b|50[234]\\b|command not found|no such file|permission denied|exit (?:code|status)|(?:tool|api|command|script|fetch|request|call|server|download|install)\\w* (?:\\w+ )?(?:fail|error|crash)|crash|traceback|e(?:noent|acces|conn)|connection|network|unreachable|captcha|not installed",
    "超[时時]|逾[时時]|限流|(?:工具|命令|指令|接口|[脚腳]本|[调調]用|呼叫|[请請]求|下[载載]|安[装裝]|抓取|api ?).{0,3}(?:失[败敗]|[错錯]|故障|[异異]常)|[报報][错錯]|崩[溃潰]|[权權]限|[连連][接線不]|[网網][络絡路]",
  ),
  "wrong format": rule(
    "Keep to the format, length and language that were asked for.",
    "format|malformed|layout|template|schema|(?:invalid|not valid|bad|broken) (?:json|yaml|csv|xml)|markdown|tables?\\b|bullet|emoji|heading|too (?:long|short|verbose|wordy|formal|casual)|shorter|tone\\b|in (?:english|chinese)|wrong language",
    "格式|排版|模板|表格|列表|[条條]列|表情|太[长長短]|[啰囉罗羅][嗦唆]|[简簡][洁潔短]|[语語][气氣]|[简簡繁][体體]|用[中英]文",
  ),
  "something left out": rule(
    "Before finishing, check that every required part is there.",
    "missing|missed|forgot|left out|omit|incomplete|skipped|truncated|cut off|lack|(?:not|n't) (?:include|add)|(?:no|without|include(?: the)?) (?:\\w+ )?(?:link|source|citation)",
    "漏|缺|少了|忘|不完整|不全|[没沒]有?[附加给給写寫]",
  ),
  "stale information": rule(
    "Use current sources, and check their dates.",
    "outdated|out.of.date|stale|deprecated|obsolete|old (?:news|version|data)|yesterday",
    "[过過][时時期]|[旧舊]|昨天|[废廢弃棄]用",
  ),
  "wrong result": rule(
    "Work the result out a second way before giving it.",
    "(?:wrong|incorrect) (?:\\w+ )?(?:number|total|figure|date|answer|result|value|fact)|(?:number|total|figure|date|answer|result|value)s? (?:is|are|was|were) (?:\\w+ )?(?:wrong|incorrect|off)|inaccurate|miscalculat|add up",
    "算[错錯]|(?:[数數][字据據]|日期|答案|[结結]果|金[额額]).{0,2}(?:[错錯]|不[对對准準]|有[误誤])",
  ),
};

export type KnownCause = keyof typeof RULES;
export type Cause = KnownCause | "unknown";

export const isKnownCause = (value: unknown): value is KnownCause =>
  typeof value === "string" && Object.hasOwn(RULES, value);

/** Why something went wrong, from the words that tell of it, in English or Chinese. */
export function causeIn(text: string): KnownCause | undefined {
  const words = text.normalize("NFKC").toLowerCase().replaceAll("’", "'");
  return Object.keys(RULES)
    .filter(isKnownCause)
    .find((cause) => RULES[cause].signs.test(words));
}

export const remedyFor = (cause: KnownCause): string => RULES[cause].remedy;
