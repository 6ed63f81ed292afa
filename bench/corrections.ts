// Precision and recall of the free pass for corrections, on follow-up messages that a model wrote and labelled.
// They were written after the rules; write new ones after tuning any:  npx tsx bench/corrections.ts
import { isCorrection } from "../src/sessions/corrections.ts";

const lines = (text: string) => text.trim().split("\n");

const SETS = {
  English: {
    corrections: lines(`
No, the other account.
That's incorrect, Canberra is the capital.
You skipped step 4.
I meant the 2025 figures.
The formatting is all wrong on mobile.
Too wordy. Cut it in half.
Please don't include the salary.
That isn't what the contract says.
You keep switching to British spelling.
Hmm, it still doesn't compile.
This is the same thing you gave me last time.
Half of these are duplicates.
Next time, always ask before deleting.
You changed the meaning of the second paragraph.
Not like that, put the date first.
It should be in alphabetical order.
I never asked for a cover letter.
Nice, but you forgot the attachment.
Use bullets, not paragraphs.
The prices are from last year.
Revert that, it was better before.
Did you even read the file?
Your math is off.
That didn't work.
I don't like the headline.`),
    others: lines(`
No worries, take your time.
Nope, all good.
No, we use MySQL.
Thanks, nothing missing as far as I can see.
Oops, I pasted the wrong link.
Our cron job fires at the wrong hour. Any idea why?
Find the incorrect rows in this spreadsheet.
Spot on, just what I wanted.
Not bad at all!
Anna says the slides are too long. Can you make a short version?
How many times does the word appear?
The queue was too long so I went home.
Correct me if I'm wrong, but is Friday a holiday?
Now write the tests.
I meant to thank you earlier.
Why did you choose that library?
The printer is broken again, who do I call?
Don't worry about the typos.
Can you also add a chart?
Proofread this: You didn't attend the meeting.
What happens when the token is missing?
It should be sunny tomorrow, so plan a picnic.
Looks right to me.
Okay, ship it.
I bought a new charger and it doesn't work. How do I return it?`),
  },
  "Traditional Chinese": {
    corrections: lines(`
不對，是上個月的報表
名字打錯了
你沒有照我給的範本
內容太長了，三行就好
我問的是高雄不是台南
第四點漏了
不要再用英文回答
這跟我要的差很多
怎麼又是同一則
數字算錯了吧
順序反了
下次記得先問我
不是這樣，日期要放前面
謝謝，不過單位不對
翻譯得很不自然
請重做一份
你誤解我的意思了
標題呢？
還是沒有連結
改成條列，我不喜歡整段的`),
    others: lines(`
很不錯，謝謝你
對，沒錯
是不是明天要交？
對不起打擾了，再問一題
沒關係，這樣就可以
我訂錯日期了，怎麼改票
同事說這份簡報太長，幫我做精簡版
程式一直報錯，幫我看看
不用附連結也沒關係
再幫我查一下匯率
完全正確
這部電影太長了，推薦短一點的
水管漏了要找誰修
不要緊，我自己來
幫我把這句翻成英文：你弄錯了
要是有遺漏我再跟你說
好喔，明天見
這個主意不錯耶
請列出常見的錯誤用法
我的公式哪裡不對？`),
  },
  "Simplified Chinese": {
    corrections: lines(`
错了，应该用第二个表
你忘了加单位
不是这个意思
回答太笼统了
我说过不要用缩写
链接是错的
别自己编内容
结果不正确，再算一遍
怎么没有附来源
这不是今天的新闻
还是报错
写得太正式了
少了两个城市
我要的是表格
跑题了
格式还是不对
重新生成一下，这个不能用
你根本没看附件
人名搞错了
排版很难看`),
    others: lines(`
不错不错，继续
没错，就按这个来
对不对我也不确定，先这样
对不起，发重了
不，不需要了
我刚才记错时间了，是四点
领导说方案不够具体，帮我补充预算
帮我分析这个错误日志
别客气
再写一个英文版
没有问题，可以提交
头发太长了，推荐个发型
手机还是不能充电，怎么办
如果算错了会有什么后果
孩子这道题写错了，怎么给他讲
挺好的，没有遗漏
明天提醒我开会
“答非所问”是什么意思
这样就对了
下一个文件`),
  },
};

const rows = Object.entries(SETS).map(([language, { corrections, others }]) => {
  const found = corrections.filter(isCorrection).length;
  const falseAlarms = others.filter(isCorrection).length;
  const [precision, recall] = [`${found}/${found + falseAlarms}`, `${found}/${corrections.length}`];
  return { language, precision, recall, "other messages": others.length };
});
console.table(rows);
