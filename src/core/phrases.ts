/** Scripts from here on (kana, Han, Hangul) have no spaces to go by, so each character is a word. */
const FIRST_UNSPACED = 0x3040;
const SAMPLE_SIZE = 64;

/** A hash of every three words running. It reads character codes, since a large library has millions of words. */
export function phrasesOf(text: string): Uint32Array {
  const lower = `${text.toLowerCase()} `;
  const phrases = new Uint32Array(lower.length);
  let [count, older, old, word] = [0, 0, 0, 0];
  for (let index = 0; index < lower.length; index++) {
    const code = lower.charCodeAt(index);
    const unspaced = code >= FIRST_UNSPACED && code < 0xff00;
    const letter = (code >= 97 && code <= 122) || (code >= 48 && code <= 57) || (code >= 0xc0 && code < 0x2000);
    if (letter || unspaced) word = Math.imul(word ^ code, 0x01000193) + 1;
    if (letter || word === 0) continue;
    phrases[count++] = Math.imul(Math.imul(older, 0x9e3779b1) ^ old, 0x85ebca6b) ^ word;
    older = old;
    old = word;
    word = 0;
  }
  return phrases.slice(0, count);
}

/** Enough of a text's phrases to know it again. Those with the lowest hashes are a fair sample. */
export const sampleOf = (text: string): number[] => [...new Set(phrasesOf(text).sort())].slice(0, SAMPLE_SIZE);

/** Whether a text is a version of the sampled one: it has kept half of that wording, whatever it has gained. */
export function isVersionOf(sample: number[], text: string): boolean {
  const phrases = new Set(phrasesOf(text));
  return sample.filter((phrase) => phrases.has(phrase)).length >= sample.length / 2;
}
