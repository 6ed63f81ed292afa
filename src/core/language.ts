/** Code, links and placeholders are in English whatever the prose around them is in. */
const NOT_PROSE = /```[\s\S]*?```|`[^`\n]*`|https?:\/\/[!-~]+/g;

/** The same common characters, in each way of writing them. */
const TRADITIONAL =
  /[這個們來說為與時會對於過還將應該請讓從當寫條項點題問間關開結資訊數據檔輸無體實現發務報單號標準確處語譯總內沒麼嗎幫幣價錢買賣氣車門電話見長東樣學國經產權]/g;
const SIMPLIFIED =
  /[这个们来说为与时会对于过还将应该请让从当写条项点题问间关开结资讯数据档输无体实现发务报单号标准确处语译总内没么吗帮币价钱买卖气车门电话见长东样学国经产权]/g;

const SCRIPTS: Record<string, RegExp> = {
  Korean: /\p{sc=Hangul}+/gu,
  Russian: /\p{sc=Cyrillic}+/gu,
  Arabic: /\p{sc=Arabic}+/gu,
  Hebrew: /\p{sc=Hebrew}+/gu,
  Greek: /\p{sc=Greek}+/gu,
  Hindi: /\p{sc=Devanagari}+/gu,
  Thai: /\p{sc=Thai}{1,4}/gu,
};

/** Frequent words that set each language apart. English comes first and wins a tie. */
const LATIN_MARKERS: Record<string, string> = {
  English: "the and of to is with for that this you when",
  Spanish: "el los las y con una del por cuando es",
  Portuguese: "não uma com para você ao dos são em",
  French: "le les et des est une pour dans avec vous",
  German: "der die das und ist nicht mit ein eine für",
  Italian: "il di che è della gli sono nel non",
  Dutch: "het een en van niet voor zijn je",
  Indonesian: "yang dan untuk dengan tidak ini dari",
  Vietnamese: "và của là không các cho được",
};

const countOf = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;

/** The language of a text's prose, by the name to use in a prompt. */
export function languageOf(text: string): string {
  const prose = text.replace(NOT_PROSE, " ").toLowerCase();
  const latinWords = prose.match(/\p{sc=Latin}+/gu) ?? [];
  const han = countOf(prose, /\p{sc=Han}/gu);
  const kana = countOf(prose, /[\p{sc=Hiragana}\p{sc=Katakana}]/gu);
  const chinese =
    countOf(prose, TRADITIONAL) > countOf(prose, SIMPLIFIED) ? "Traditional Chinese" : "Simplified Chinese";
  const latin = Object.entries(LATIN_MARKERS).map(([name, list]): [string, number] => {
    const markers = new Set(list.split(" "));
    return [name, latinWords.filter((word) => markers.has(word)).length];
  });
  return likeliest([
    // Other languages borrow English terms far more than English borrows theirs, so Latin words weigh less.
    [likeliest(latin), latinWords.length / 2],
    [kana > han / 5 ? "Japanese" : chinese, (han + kana) / 2],
    ...Object.entries(SCRIPTS).map(([name, script]): [string, number] => [name, countOf(prose, script)]),
  ]);
}

function likeliest(scores: [name: string, score: number][]): string {
  return scores.reduce((best, next) => (next[1] > best[1] ? next : best))[0];
}
