import { createHash } from "node:crypto";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { findCredentials, redact, redactDeep } from "../../src/core/secrets.ts";

// Built at run time, so that nothing shaped like a key is committed.
const noise = (length: number) =>
  [0, 1, 2]
    .map((part) => createHash("sha512").update(`${length}/${part}`).digest("base64").replace(/\W/g, ""))
    .join("")
    .slice(0, length);
const armour = (edge: string) => `-----${edge} RSA ${"PRIVATE"} KEY-----`;

const KEYS = {
  openrouter: `sk-or-v1-${createHash("sha256").update("key").digest("hex")}`,
  openai: `sk-proj-${noise(100)}`,
  anthropic: `sk-ant-api03-${noise(93)}AA`,
  github: `ghp_${noise(36)}`,
  aws: `AKIA${noise(16).toUpperCase()}`,
  npm: `npm_${noise(36)}`,
  slack: `xoxb-${"2841957730"}-${noise(24)}`,
  alibaba: `LTAI${noise(20)}`,
  google: `AIza${noise(35)}`,
  telegram: `7391840265:AA${noise(33)}`,
  jwt: `eyJ${noise(20)}.eyJ${noise(30)}.${noise(43)}`,
};

const LABELLED: [string, string][] = [
  ["password: %", "hunter2"],
  ["my password is %.", "swordfish"],
  ["the password for staging is %", "Tr0ub4dor&3"],
  ["我的密碼是%，謝謝", "Zq8!mmk2"],
  ["密码：%", "884213"],
  ["export API_KEY=%", noise(24)],
  ['{"password": "%", "n": 1}', "correct horse battery"],
  ["DB_PASSWORD=%", "letmein"],
  ["DB_PASS='%'", "p@ss w0rd"],
  ["mysql --password % -h db", "letmein"],
  ["Authorization: Bearer %", noise(30)],
  ["postgres://app:%@db.internal/main", "s3cr@t"],
  ["curl -u me:% https://x.test", "s3cret"],
  ["https://x.test/?access_token=%&page=2", noise(20)],
  ["寄給%謝謝", "mei.lin@mail.test"],
  ["信箱 %", "mei＠mail.test"],
  ["https://x.test/?to=%", "mei%40mail.test"],
  ["https://x.test/send?key=%&page=2", noise(24)],
  ["https://open.feishu.cn/open-apis/bot/v2/hook/%", noise(36)],
  ["mysql -uroot -p% shop", "letmein"],
  ["sshpass -p % ssh host", "letmein"],
  ["<password>%</password>", "letmein"],
  ["pw: %", "letmein"],
];

describe("redact", () => {
  it.each(Object.entries(KEYS))("hides a %s key in prose, beside Chinese and after a JSON escape", (_, key) => {
    expect(redact(`use ${key} now`)).toMatch(/^use \[REDACTED_\w+\] now$/);
    expect(redact(`請用${key}登入`)).toMatch(/^請用\[REDACTED_\w+\]登入$/);
    expect(JSON.parse(redact(JSON.stringify(`one\n${key}\ntwo`)))).toBe(`one\n${redact(key)}\ntwo`);
  });

  it.each(LABELLED)("hides only the value in %s", (form, value) => {
    const text = form.replace("%", () => value);
    expect(redact(text).replace(/\[REDACTED_\w+\]/, "%")).toBe(form);
    expect(JSON.parse(redact(JSON.stringify(text)))).toBe(redact(text));
  });

  it("reads Chinese that was written as JSON escapes", () => {
    expect(JSON.parse(redact(String.raw`"\u5bc6\u78bc\u662fZq8mmk2"`))).toBe("密碼是[REDACTED_PASSWORD]");
  });

  it("hides a private key, whole or cut off", () => {
    const start = `${armour("BEGIN")}\n${noise(64)}\n${noise(63)}`;
    expect(redact(`a\n${start}\n${armour("END")}\nb`)).toBe("a\n[REDACTED_PRIVATE_KEY]\nb");
    expect(redact(JSON.stringify({ log: start }))).toBe('{"log":"[REDACTED_PRIVATE_KEY]"}');
  });

  it.each([
    ["/home/mei/notes.md", "~/notes.md"],
    ["see /Users/mei.lin.", "see ~."],
    ["檔案在/Users/mei裡面", "檔案在~裡面"],
    ["C:\\Users\\Mei Lin\\a.txt", "~\\a.txt"],
    ['"C:\\\\Users\\\\nancy\\\\a"', '"~\\\\a"'],
    ["/mnt/c/Users/小明/a", "~/a"],
    ["?file=%2FUsers%2Fmei%2Fa", "?file=~%2Fa"],
    ["\\\\wsl$\\Ubuntu\\home\\mei\\a", "\\\\wsl$\\Ubuntu\\~\\a"],
    [".claude/projects/-Users-mei-shop/a", ".claude/projects/~-shop/a"],
  ])("hides the account in %s", (text, expected) => expect(redact(text)).toBe(expected));

  it.each([
    "the password is wrong",
    "密碼是什麼？",
    "password: string",
    "mysql -u root -p shop; pwd=$(pwd); mkdir -p a",
    '{"max_tokens": 4096, "token": null, "password": true}',
    "api_key = os.environ['API_KEY']",
    "https://shop.test/home/offers",
    "git@github.com:a/b.git logo@2x.png",
    "a task-force-of-many-long-words and a bearer instrument",
  ])("leaves %s alone", (text) => expect(redact(text)).toBe(text));

  it("is idempotent, and keeps JSON valid at any depth of quoting", () => {
    const piece = fc.constantFrom(
      ...Object.values(KEYS),
      ...LABELLED.map(([form, value]) => form.replace("%", value)),
      ...[
        "password",
        "token=",
        ": ",
        '"',
        "'",
        "\\",
        "\n",
        " ",
        ",",
        "}",
        "密碼",
        "/home/mei",
        "C:\\Users\\",
        "abc123",
      ],
    );
    const text = fc.array(piece, { maxLength: 6 }).map((pieces) => pieces.join(""));
    const data = fc.dictionary(text, fc.oneof(text, fc.integer(), fc.double(), fc.array(text, { maxLength: 2 })), {
      maxKeys: 3,
    });
    fc.assert(
      fc.property(data, (value) => {
        const once = redact(JSON.stringify(value));
        expect(() => JSON.parse(once)).not.toThrow();
        expect(() => JSON.parse(redact(JSON.stringify(JSON.stringify(value))))).not.toThrow();
        expect(redact(once)).toBe(once);
      }),
      { seed: 1, numRuns: 2000 },
    );
  });
});

it("redacts nested data, its keys, and values that a field's name gives away", () => {
  const data = { args: { password: "hunter2", limit: 5 }, files: { "/home/mei/a": [KEYS.github, null] } };
  expect(redactDeep(data)).toEqual({
    args: { password: "[REDACTED_PASSWORD]", limit: 5 },
    files: { "~/a": [redact(KEYS.github), null] },
  });
});

describe("findCredentials", () => {
  it.each(Object.entries(KEYS))("gives the line of a %s key", (_, key) => {
    expect(findCredentials(`a\r\nb\\nc\r\nKEY=${key}\r\n`).map(({ line }) => line)).toEqual([3]);
  });

  it.each([
    `sk-${"x".repeat(40)}`,
    `ghp_${"X".repeat(36)}`,
    `AKIA${"IOSFODNN7"}EXAMPLE`,
    "API_KEY=YOUR_KEY",
    "Authorization: Bearer $OPENAI_API_KEY",
    "token: sk-or-v1-your-key-here",
    "postgres://user:password@localhost/db",
    "password: mypassword123",
    "mei@mail.test /home/mei",
    `${armour("BEGIN")}\n...\n${armour("END")}`,
  ])("accepts %s", (text) => expect(findCredentials(text)).toEqual([]));
});
