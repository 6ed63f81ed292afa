import { UsageError } from "../core/errors.ts";
import { redact } from "../core/secrets.ts";

export interface ColumnFlags {
  inputColumn?: string;
  answerColumn?: string;
}

/** Which header holds what. Tasks with `criteria` need no answer. */
export interface Columns {
  input: string;
  answer?: string;
  criteria: string[];
  /** Headers that are a task's own optional fields, by field. */
  others: Record<string, string>;
  unused: string[];
  /** The answer describes a good reply, so it is never a label. */
  isRubric: boolean;
}

const names = (list: string): string[] => list.split(/\s+/);

/** Headers by rank. One of a higher rank settles the matter; two of one rank are ambiguous. */
const INPUT = [
  names("taskinput"),
  names(`input prompt question query request instruction userinput usermessage
    輸入 输入 指令 問題 问题 提問 提问 題目 题目 請求 请求 提示詞 提示词 用戶輸入 用户输入 使用者輸入 入力 質問`),
  names("task text message utterance sentence 任務 任务 文本 文字 內容 内容 訊息 消息 句子"),
];
const RUBRIC = names("expectedbehavior expectedbehaviour rubric 預期行為 预期行为 期望行為 期望行为 評分標準 评分标准");
const ANSWER = [
  RUBRIC,
  names(`expected expectedoutput expectedanswer expectedresponse expectedresult correctanswer referenceanswer
    groundtruth ideal idealanswer 標準答案 标准答案 參考答案 参考答案 正確答案 正确答案 預期答案 预期答案
    預期輸出 预期输出 期望輸出 期望输出 預期結果 预期结果 期望結果 期望结果`),
  names("answer output response completion target label 答案 回答 回覆 回复 輸出 输出 標籤 标签 出力"),
];
const CRITERIA = names("criteria expectations assertions");
const OTHER_FIELDS = names("id source category difficulty group context tools files");

const plain = (header: string): string =>
  header
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s\p{Cf}_*:-]/gu, "");

/** The columns that the flags name or the headers make obvious; undefined if either is in doubt. */
export function findColumns(headers: string[], flags: ColumnFlags): Columns | undefined {
  const input = choose(headers, flags.inputColumn, INPUT, flags.answerColumn);
  const answer = choose(headers, flags.answerColumn, ANSWER, input);
  const criteria = headers.filter((header) => CRITERIA.includes(plain(header)));
  if (input === undefined || (answer === undefined && (flags.answerColumn || criteria.length === 0))) return undefined;
  const rest = headers.filter((header) => header && ![input, answer, ...criteria].includes(header));
  const isField = (header: string): boolean => OTHER_FIELDS.includes(plain(header));
  return {
    input,
    answer,
    criteria,
    others: Object.fromEntries(rest.filter(isField).map((header) => [plain(header), header])),
    unused: rest.filter((header) => !isField(header)),
    isRubric: RUBRIC.includes(plain(answer ?? "")),
  };
}

function choose(headers: string[], flag: string | undefined, ranks: string[][], taken = ""): string | undefined {
  const free = headers.filter((header) => plain(header) !== plain(taken));
  const matches = (flag ? [[plain(flag)]] : ranks)
    .map((rank) => free.filter((header) => rank.includes(plain(header))))
    .find((found) => found.length > 0);
  return matches?.length === 1 ? matches[0] : undefined;
}

export function unclearColumns(path: string, headers: string[], flags: ColumnFlags): UsageError {
  const absent = [flags.inputColumn, flags.answerColumn].find(
    (flag) => flag && !headers.some((header) => plain(header) === plain(flag)),
  );
  const fault = absent
    ? `${path} has no column named ${JSON.stringify(absent)}`
    : `Cannot tell which one column of ${path} holds the request and which the answer`;
  return new UsageError(`${fault}. Its headers are: ${quoted(headers)}`, {
    hint: "Name them with --input-column and --answer-column. A table needs a header row above its tasks.",
  });
}

export function quoted(headers: string[]): string {
  return headers
    .slice(0, 30)
    .map((header) => JSON.stringify(redact(header).slice(0, 40)))
    .join(", ");
}
