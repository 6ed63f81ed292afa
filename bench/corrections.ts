// Precision and recall of the free pass for corrections, on follow-up messages that a model wrote and labelled.
// They were written after the rules; write new ones after tuning any:  npx tsx bench/corrections.ts
import { isCorrection } from "../src/sessions/corrections.ts";

const lines = (text: string) => text.trim().split("\n");

const SETS = {
  English: {
    corrections: lines(`
No, the staging branch.
That's not the formula I use.
You missed the Friday meeting.
A little shorter please.
The grammar in line two is wrong.
Past tense, not present.
Don't mention the discount.
This is way too technical for parents.
You changed my variable names.
It still crashes on empty input.
Where are the citations?
I meant next Monday.
Half the cards have no answer.
Stop adding a sign-off.
That quote isn't in the paper.
Put it in a table instead.
The summary skips the conclusion.
Wrong currency.
I don't need the intro.
You've listed Sam twice.
Why is this in French?
Good, but the title is too long.
That's not how we name tickets.
Read my message again.
The numbers don't match the sheet.`),
    others: lines(`
Brilliant, cheers.
No, nothing else today.
Now quiz me on chapter four.
Who wrote that paper?
Sam thinks the budget is wrong, set up a call.
Post it.
Sorry, I sent the wrong file.
One more for the Berlin office.
How long will that take?
You read my mind.
List common mistakes in cover letters.
Exactly, not a word to change.
Why does bread go stale?
Where is the config stored?
That fixed it.
I don't need anything else.
Book the cheaper one.
My laptop still won't boot, ideas?
Save that for later.
Yes please.
Is that safe for dogs?
The kids loved it.
And in winter?
Start on the second report.
Fair enough.`),
  },
  "Traditional Chinese": {
    corrections: lines(`
不是，是測試環境
公式寫錯了
週五的會議你漏掉了
再短一些
第二行文法不對
要過去式不是現在式
不要提到折扣
對家長來說太難了
你改了我的變數名稱
空值還是會當掉
出處呢
我說的是下週一
一半的卡片沒有答案
別再加署名了
論文裡沒有這句
改用條列
幣別錯了
小明出現兩次
為什麼用英文
數字跟表格對不上`),
    others: lines(`
太感謝啦
沒有了，今天先這樣
考我第四章
那篇論文是誰寫的
小明覺得預算不對，幫我約會議
發出去吧
抱歉我傳錯檔案了
台中辦公室也來一份
大概要多久
你真懂我
完全不用改
麵包為什麼會變硬
設定檔放在哪
這樣就修好了
訂便宜的那個
先存起來
好啊麻煩你
狗可以吃嗎
那冬天呢
有道理`),
  },
  "Simplified Chinese": {
    corrections: lines(`
不对，是测试分支
公式用错了
你漏了周五的会
再详细一点
第二句有语病
用过去时，不是现在时
别提折扣
写得太专业了，看不懂
谁让你改变量名的
还是会崩溃
参考文献呢
我说的是下周一
有一半没有答案
以后不要加落款
原文里没这句话
改成表格吧
币种不对
小王写了两遍
怎么是繁体
数字对不上`),
    others: lines(`
非常感谢
没了，今天就到这
考考我第四章
那篇论文谁写的
小王说预算不对，帮我约个会
发出去吧
不好意思发错文件了
上海办公室也要一份
大概多久能好
你太懂我了
一个字都不用改
面包为什么会变硬
配置文件在哪里
这下修好了
订便宜的那个
先存着
好的麻烦了
猫能吃吗
那冬天呢
有道理`),
  },
};

const rows = Object.entries(SETS).map(([language, { corrections, others }]) => {
  const found = corrections.filter(isCorrection).length;
  const falseAlarms = others.filter(isCorrection).length;
  const [precision, recall] = [`${found}/${found + falseAlarms}`, `${found}/${corrections.length}`];
  return { language, precision, recall, "other messages": others.length };
});
console.table(rows);
