import { before, extract } from "./text.ts";

/** A complaint comes early in a message; further on is pasted material. */
const OPENING_CHARACTERS = 400;
/** "Shorter, please" is about the answer when that is all it says. In a longer message it is part of a new request. */
const TERSE_CHARACTERS = 100;

const anyOf = (...patterns: string[]): RegExp => new RegExp(patterns.join("|"), "gm");

// The Chinese rules are written once, in Simplified characters.
const TRADITIONAL =
  "對錯誤沒說過講長囉簡潔復雜寫別這樣麼為麽還點遺準確請問題關係給應該來結體氣語亂編記讓個訴幾剛纔舊後總經並裡裏夠細詳標緊擔們譯聽報闆戶師覺變複內廢託許齊勁稱籠統隨羅萬兒會著單種話敗誇幹連鏈開號誰滿試頭則兩聞須換刪嗎離據數圖順條資訊";
const SIMPLIFIED =
  "对错误没说过讲长啰简洁复杂写别这样么为么还点遗准确请问题关系给应该来结体气语乱编记让个诉几刚才旧后总经并里里够细详标紧担们译听报板户师觉变复内废托许齐劲称笼统随罗万儿会着单种话败夸干连链开号谁满试头则两闻须换删吗离据数图顺条资讯";
const SIMPLER = new Map([...TRADITIONAL].map((character, index) => [character, SIMPLIFIED[index]]));

const QUOTED = anyOf(
  '"[^"\\n]*"',
  "“[^”\\n]*”",
  "「[^」]*」",
  "『[^』]*』",
  "`[^`\\n]*`",
  "^>.*",
  "(?<!\\w)'[^'\\n]+'(?!\\w)",
);

/** Praise, politeness, answers, questions and the user's own troubles, in words that a complaint also uses. */
const HARMLESS = anyOf(
  "\\bno(?:pe)?,? (?:problems?|worries|rush|need|thanks?|thank you|further|more|changes?|complaints?|idea|pressure)\\b",
  "\\bno(?:pe)?,? (?:that'?s|that is|this is|it'?s|it is|i'?m|you'?re|we'?re|all) (?:all|it|fine|ok|okay|good|great|perfect|enough|right|done|correct)\\b",
  "^no(?:pe)?[,.] (?:nothing|not (?:yet|now|today|really)|never ?mind|go ahead|(?:i|we)(?! (?:said|meant?|want|need|asked|told|didn't (?:ask|mean|want)|don't want))\\b)",
  "\\b(?:nothing(?:'s| is| was)?|not|never|anything|something(?:'s| is)?) (?:\\w+ )?(?:wrong|missing|incorrect)\\b",
  "(?:\\bnot|n't|never|neither|\\bnor) too \\w+",
  "\\b(?:exactly|just|is|that's) what i \\w+|\\b(?:as|like) i (?:said|asked)|\\byou didn't (?:have|need) to|you shouldn't have[.!]",
  "\\byou (?:did(?:n'?t| not) (?:miss|disappoint)|did (?:great|well|fine))|^no,(?= you did (?:great|well|fine))",
  "\\bdon'?t (?:worry|mind|bother|forget|know|get me wrong)\\b",
  "\\b(?:i|we)(?:'m| am| was| were|'ve| have| had)? (?!think|said|asked)(?:\\w+ ){0,4}wrong\\b(?! (?:answer|format|output))",
  "\\bwhat(?:'s| is| was| went| goes| could go) wrong\\b",
  "\\b(?:if|whether|when|unless|in case) [^,.;!?]*",
  "(?<!\\bi |\\byou |already |just )\\b(?:said|says|thinks|reported|complained) [^,.;!?]*",
  "\\b(?:my|our|his|her|their) (?:\\w+ ){1,3}(?:is|are|was|were|looks?|seems?|gives?|returns?|shows?|has|uses?) [^,.;!?]*",
  "\\b(?:fix|find|debug|correct|explain|check|handle) (?:the|a|an|any|my|our|why) [^,.;!?]*",
  "[不没]有?错(?!字)|(?<!不)对不对|对不起|是不是|要不要|有没有|错不错|行不行|好不好|会不会|错过|[出报]错",
  "没有?(?:什么|啥|任何)?(?:问题|关系|不对|毛病|遗漏|漏)|不(?:会|算|是)太.|不好意思|(?:不,)?不[用必需]|不要紧|不客气|差不多",
  "[不别]要?(?:担心|客气|介意|着急|急|忘)",
  "(?:如果|要是|假如|万一|若)[^,。;!?]*",
  "我(?!觉得|看|想|说)[^,。;!?你]{0,8}错|我[说看想]错",
  "(?:老板|主管|同事|客户|老师|朋友|对方|[他她]们?)(?:说|觉得|反映)[^,。;!?]*",
  "(?<![给要]|[么嘛]把)(?:我的|我们的|我写的)(?!意思)[^,。;!?]*",
  "(?:哪里|哪儿|为何)[^,。;!?]*",
);

/** The answer or a part of it. A complaint about anything else, such as a flight, is not a correction. */
const SUBJECT =
  "(?:that|this|it|these|those|they|your \\w+|(?:the|this|that|these|those) (?:\\w+ ){0,2}(?:answer|reply|response|format|formatting|output|summary|draft|message|table|list|dates?|links?|numbers?|tone|title|subject|order|totals?|translation|results?|names?|item|one|language|units?|figures?))";
const IS = "(?:'?s|'re| is| are| was| were| looks?| seems?| sounds?| reads?)";
const CLAUSE = "(?:^|[,.;!] ?|but |please )";
const ENGLISH = anyOf(
  "^(?:no+|nope|nah)\\s*(?:[,.!;:—–-]|$|no\\b|that\\b|not\\b|i (?:said|meant|want))",
  "^(?:wrong|incorrect|not (?:quite|that|this|like|what|right|correct|good|really what))\\b",
  `\\b${SUBJECT}${IS} (?:\\w+ ){0,2}(?:wrong|incorrect|inaccurate|outdated|out of date|made up|missing|broken|dead|off(?=[,.!]|$| by)|useless)\\b`,
  `\\b${SUBJECT}(?:'s not|'re not| (?:is|are|was|were|does|do)(?: still)?(?: not|n'?t))(?: quite| look| seem)? (?:right|correct|true|accurate|what|how|it\\b|the (?:\\w+ )?(?:format|one|file)|good enough)`,
  `(?:${CLAUSE}|\\b${SUBJECT}${IS} )(?:(?:way|far|much|still|a bit|a little) )*(?:too|overly) (?:long|short|verbose|wordy|formal|casual|vague|generic|detailed|technical|stiff|brief|complicated|many (?:words|bullets|emojis?|items|details))\\b`,
  "\\byou(?:'ve| have| just| still| also| completely| totally)* (?:forgot|forgotten|missed|ignored|skipped|left out|omitted|misunderstood|misread|broke|dropped|made (?:\\w+ ){0,3}up|invented|messed|mixed up|keep \\w+ing|were supposed|should(?:n'?t| not)? have|got (?:\\w+ ){1,3}wrong|(?:\\w+ ){1,2}the wrong)\\b",
  "\\b(?:you (?:still )?(?:did|have)(?: not|n'?t)|you(?:'re| are) wrong|why (?:didn'?t you|did you (?:delete|remove|change|ignore|skip|drop|add)))\\b",
  "\\bi (?:already |just |specifically |clearly )?(?:said|told you|asked (?:for|you)|meant(?! to)|wanted(?! to)|didn'?t (?:ask|say|want|mean)|never (?:asked|said))\\b",
  "\\b(?:not what i|how many times (?:do|have|must) i|still (?:wrong|broken|not|no |missing|doesn'?t|fails|failing)|(?:that|it|this) (?:didn'?t|doesn'?t|did not|does not) work)",
  `${CLAUSE}(?:can you )?(?:try again|redo\\b|do (?:it|that) again|start over|undo that|revert that|(?:stop|quit) (?:using|adding|putting|writing|doing|including|making|saying))`,
  "^(?:please )?(?:don'?t|do not|never) (?:use|add|put|write|include|do that|make|say|start|end|translate|repeat)\\b",
  "\\b(?:next time|from now on|in (?:the )?future),? (?:please )?(?:always|never|don'?t|use|keep|include|put|write|add)\\b",
  "^(?:it|that|this|they) should(?:n'?t| not)? (?:be|have|say|use)\\b|^actually,? [^?\\n]{1,60}, not ",
);

const CHINESE_SUBJECT =
  "(?:^|[,。;!这你]|但是?|还是|有点|[写讲说]得|回答|答案|内容|摘要|标题|语气|格式|句子|篇幅|[这那].)";
const CHINESE = anyOf(
  "不对(?![外称等齐劲])|不正确|不准确?(?=[,。!啊吧]|$)|有误|错了|(?:是|都|全)错的|[搞弄写算看记译抓用]错|理解错|误解|^错[,。! ]",
  "不是(?:这样|这个|那个|这种|我要|我想|我说|我问|要你|叫你|让你|说[过了好])|^不是?[,。!]|^不行|这样不[行好]",
  "我(?:不是|已经|之前|刚才|刚刚|明明|早就|都|跟你|和你)*(?:说过|讲过|说了|告诉过你|说的是|要的是|问的是|的意思是)|(?:说|讲)[过了]?(?:几|多少|很多)[次遍]",
  `${CHINESE_SUBJECT}也?太(?:长|短|复杂|简略|简单|笼统|正式|生硬|口语|随便|乱|空泛|旧)|太(?:啰嗦|罗嗦|冗长|多废话)|不够(?:详细|具体|简洁|清楚|完整|正式)`,
  "漏[了掉]|遗漏|(?:^|[,。你还也又])少了|你(?:又|还是|怎么|根本|并)*(?:忘|没有?[按照加附给写用看听回])|怎么(?:又|还是|变成|没有?[加附给写])|为什么(?:又|没有?[加附给写照按])",
  "(?:^|[,。;!请拜托])(?:以后|下次|之后)?(?:不要|别|不准|不许)再?(?:写|用|加|放|给|乱|编|自己|每|一直|这样|那么|这么|翻|重复)",
  "(?:^|[,。!请])(?:重[写做来]|重新(?:写|做|整理|生成|来|回答)|改回)|乱[编写讲说]|瞎[编说]|胡说|答非所问|还是(?:不行|错|没|不能|一样)",
  "应该是[^。]*(?:不是|才对)|(?:以后|下次)(?:请(?!多)|都|要|记得|一律)",
);

/** The parts of an answer that people ask to have added, dropped or changed. */
const PART =
  "(?:links?|sources?|citations?|urls?|dates?|emojis?|bullets?|bullet points|tables?|headings?|headers?|titles?|subject(?: line)?|intro|preamble|summary|totals?|units?|comments|jargon|markdown|bold|prefix|scope|body|format|template|tone|typos?|(?:ticket|issue) \\w+|(?:first|second|third|last) \\w+)";
const MANNER =
  "(?:shorter|longer|simpler|briefer|clearer|(?:more|less) (?:concise|formal|casual|detail(?:ed)?|specific|technical|verbose|wordy|friendly|polite))";
const TERSE_ENGLISH = anyOf(
  `${CLAUSE}(?:(?:can|could) you )?(?:(?:make|keep) (?:it|this|that|them) (?:a \\w+ |much )?(?:${MANNER}|short|brief|under|to \\w+ \\w+)|(?:be |a bit |much )?${MANNER}(?: please|[,.!?]|$)|(?:rewrite|shorten|rephrase|reword|fix) (?:it|that)\\b|(?:remove|drop|lose|skip|fix|without|no|missing|follow) (?:the |all the |those )?${PART}(?! (?:from|in|of) my| needed))`,
  `${CLAUSE}(?:always (?:include|use|add|put|write|start|end|cite|answer|reply|keep|show)|you (?:need to|have to|should|must) (?:always |only )?(?:include|use|add|put|write|cite|keep|follow)|(?:can|could) you not|stop \\w+(?:izing|ising)|in (?:english|chinese|\\w+ chinese),? please|(?:use|make it|do it|write it|put it) [^,.]+(?: instead|, not )|it(?:'s| is| was) \\w+, not \\w+[.!]?$)`,
  `\\bwhere(?:'s| is| are) the ${PART}\\?*$|\\bwhy (?:is (?:it|this) (?:in|so long)|(?:is|are) there no ${PART})|\\b${PART} (?:should(?:n'?t)?|must|needs? to|(?:does|do)(?:n'?t| not) (?:work|match|open))\\b`,
  `\\bi(?: don'?t (?:want|like|need)|'d prefer| prefer| hate) (?:the |any |this |that |these )?(?:${PART}|it\\b|headline|wording)|\\bi (?:was asking|expected (?!it|that))`,
  `\\b${SUBJECT}${IS} (?:an? |all |just )?(?:false|duplicates?|old\\b|stale|yesterday|from (?:last|yesterday)|404|bad\\b|terrible|irrelevant|confusing|unreadable|too much|not (?:helpful|useful|my question))`,
  "\\b(?:it|that|this) (?:still )?(?:(?:does|did)(?:n'?t| not) (?:answer|make (?:any )?sense|include|match|follow|compile|help)|makes no sense)|\\bthere(?:'s| is| are) (?:an? |some )?(?:typos?|mistakes?)(?! in my)",
  "\\byou(?:'re| are)? (?:only (?:gave|listed|did|included)|hallucinat|misspel|repeat(?:ed|ing)|made (?:a mistake|an error)|changed the meaning)|\\bdid you even\\b",
  "^(?:[\\w'-]+ ){0,5}[\\w'-]+, not (?!bad|at all|yet|now|sure|a problem|that|to )[\\w' -]+[.!]?$|^(?!what|how|can i|let|i'll)[^?]* instead(?:,? please)?[.!]?$",
  `^(?:this|that|it)(?: is|'s)?(?: not|n'?t| isn'?t) (?:the|my)\\b|\\b(?:does|do)(?:n'?t| not) add up|\\b(?:it|that|this) still (?!works|looks)|\\bthe same (?:error|exception|mistake|thing you)|^(?:the \\w+ (?:is|are)|you (?:used|put|added|wrote|did it)) [^,.]*again[.!]*$`,
  `${CLAUSE}(?:not (?:again|helpful|useful)|(?:still the )?same (?:error|problem|mistake|issue)|still the same|are you sure)\\b`,
);

const CHINESE_PART =
  "(?:连结|链接|网址|来源|出[处處]|标题|日期|表情|符号|emoji|表格|条列|列表|英文|中文|[简繁]体|格式|排版|语气|顺序|单位|数字|开头|结尾|废话|注解|註解|注释|摘要|结果|答案|第.[则条点项行段个])";
const CHINESE_CLAUSE = "(?:^|[,。;!? ]|但是?|不过)(?:请|麻烦|能不能|可不可以|可以)?";
const TERSE_CHINESE = anyOf(
  `${CHINESE_CLAUSE}(?:再|写得?)?(?:[简精]?[短简]|简洁|简单|详细|具体|正式|口语)一?[点些]|字太[多少]|太(?:啰唆|硬|冗)|怪怪的|不[太大]对|^错$|有错别?字|不(?:符合|满意|够好)|^看不懂$|跑题|离题`,
  `${CHINESE_CLAUSE}(?:我?不(?:要|喜欢)用?|没有?[附加给]?|缺少?|去掉|删掉|拿掉|改[成用]|换成|应该[用要]|记得[附加用]上?)${CHINESE_PART}|${CHINESE_CLAUSE}用.{0,2}(?:中文|英文|[简繁]体)(?:回答|回复|写|$)|每.都要|把${CHINESE_PART}+[拿去删]掉`,
  `${CHINESE_PART}(?:呢\\??$|都?(?:打不开|失效|重复了|跑掉|乱了|反了|错误|有问题|不见了))|(?:为什么|怎么)[是用]${CHINESE_PART}|^有问题,`,
  "再..一?[点些](?:吗|\\?|$)|^(?:这样|这|有点)?太(?:正式|随便|夸张|官方)|^(?:我?要|用|是)[^,。?]{1,8},?(?:而?不是|不要)|^我只?要[^,。]{1,6},你|^我只要|^(?:一|两|三|\\d+).{1,3}就[好行够]|(?<![这那]样)就[好行],不[要用]",
  `(?:为什么|怎么|干嘛)把我|这不是我|^你(?:都|也)?没(?![错事])|你把.{1,8}[漏删忘改]|还是(?:一样|失败|不见)|^都?说了|^${CHINESE_PART}(?:不要|别|又是)`,
  "这是(?:昨天|旧|上.|去年|你编)|这不是今天|[搞弄]混|你[没不](?:理解|懂)|(?:我没有?|谁)[叫让要]你|胡扯|^又来了|还是老样子|^请?再试一次|你确定吗|只[有给].{1,3},我要|^是[^,。不]{1,8},?不是|^应该是(?![吧的啊我])|跟我要的[差不]",
);

/** What follows "translate this:" or "客戶的留言：" is someone else's text. */
const INTRODUCTION =
  /^[^:\n]*(?:translate|summari[sz]e|reply|proofread|says?|wrote|this|following|翻|摘要|总结|回复|回覆|留言|这段|这句|以下|下面)[^:\n]*(?=:)/;
const TRADITIONAL_CHARACTER = new RegExp(`[${TRADITIONAL}]`, "g");

/** The start of a message, in one script, width and case. */
function opening(request: string): string {
  const text = request.slice(0, OPENING_CHARACTERS).toLowerCase();
  if (!/[^ -~\n]/.test(text)) return text;
  return text
    .normalize("NFKC")
    .replaceAll("’", "'")
    .replace(TRADITIONAL_CHARACTER, (character) => SIMPLER.get(character) ?? character);
}

/** Without anything that was quoted or pasted. */
function ownWords(text: string): string {
  const words = before(extract(text, "```", "```").rest, "```")
    .replace(QUOTED, " ")
    .trim();
  return INTRODUCTION.exec(words)?.[0] ?? words;
}

function complains(words: string): boolean {
  const rules = words.length > TERSE_CHARACTERS ? [ENGLISH, CHINESE] : [ENGLISH, CHINESE, TERSE_ENGLISH, TERSE_CHINESE];
  return rules.some((rule) => words.search(rule) >= 0);
}

/** The free pass: does this message complain about the answer before it? */
export function isCorrection(request: string): boolean {
  const text = opening(request);
  return complains(text) && complains(ownWords(text).replace(HARMLESS, "~"));
}
