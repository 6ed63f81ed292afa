// Precision and recall of the free pass for corrections, on follow-up messages that a model wrote and labelled.
// They were written after the rules and are not used to tune them:  npx tsx bench/corrections.ts
import { isCorrection } from "../src/sessions/corrections.ts";

const lines = (text: string) => text.trim().split("\n");

const SETS = {
  English: {
    corrections: lines(`
Hmm, that's not the file I meant.
No - I need it in Celsius.
You left out the second invoice.
The total is wrong, it should be 412.
I asked for three options and you gave me one.
This reads like a press release. Tone it down.
Please stop adding a summary at the end.
Those links are dead.
Still failing with the same error.
Way too formal for a Slack message
that's yesterday's news
Why did you delete the comments?
Not quite. The meeting is on Thursday.
You used the wrong branch.
Shorter please.
Don't use tables, my phone can't show them.
Actually it's Dr. Lee, not Mr. Lee.
Close, but the title is missing.
I told you before: no emojis.
Ugh, you didn't run the tests.
That doesn't look right to me.
Can you redo it without the jargon?
Where are the sources?
Wrong language.
You made that quote up.`),
    others: lines(`
No rush, tomorrow is fine.
Nope, nothing else today.
Great, now do the same for March.
I sent you the wrong file, here is the right one.
The login page shows the wrong date, can you fix it?
You're not wrong!
Can't go wrong with that one, thanks.
Is it wrong to use a global here?
My boss said the report was too long, so let's make a one-pager.
Add a check for when the password is incorrect.
Don't forget to push when you're done.
No, I haven't tried that yet.
That's exactly what I asked for.
I wanted to ask about something else too.
Write an error message for a missing config file.
Try the staging server next.
Perfect, not too long at all.
The flight is too long, are there any direct ones?
What does "you forgot a semicolon" mean here?
You didn't have to do all that, thank you!
Summarise this: The customer says the numbers are wrong.
Yes please.
Now sort them by price.
Why do you recommend Postgres?
Sorry, my mistake. Carry on.`),
  },
  "Traditional Chinese": {
    corrections: lines(`
日期寫錯了，是下週三
不是這個檔案啦
你又忘了附連結
太囉嗦了，講重點就好
我要的是台北的天氣
怎麼變成簡體字了？
第二則是舊聞
請不要用表格
金額不對喔
這不是我要的格式
還是不行，一樣的錯誤
少了結論那一段
語氣太生硬了
連結都打不開
重寫，用口語一點
跟你說過幾次了，不要加表情符號
你搞錯人了
應該是三點才對
可以短一點嗎
這些數字是你亂編的吧`),
    others: lines(`
不錯喔，就這樣寄出去
沒錯，就是這個意思
這樣理解對不對？
對不起，我剛剛貼錯了
不用了，謝謝你
幫我找出這段程式哪裡錯了
明天不要忘記提醒我
接著整理財經新聞
還不錯，不會太長
老闆說報價有誤，幫我寫封道歉信
別擔心，慢慢來
我錯過了早上的會議，有紀錄嗎
這家餐廳的評價如何
不是很急，明天再給我
把「你搞錯了」翻成日文
很好，完全沒有遺漏
排隊時間太長了，有別家嗎
好，下一題
伺服器又出錯了，幫我看日誌
辛苦了，這樣就對了`),
  },
  "Simplified Chinese": {
    corrections: lines(`
不对，我问的是上海
你理解错了
格式乱了，重新整理一下
别加那么多废话
第三条漏掉了
我说的是人民币，不是美元
这个答案是错的
怎么还是英文
太简单了，展开讲讲
你没按模板写
来源呢？
以后不要用感叹号
时间不对吧
不是让你改标题
完全答非所问
这版还不如上一版
数据有误，请核对
为什么没有加注释
改回去，刚才那样更好
不够具体`),
    others: lines(`
挺不错的，谢谢
没错没错
你看这样对不对
对不起，是我没说清楚
没问题，继续吧
帮我写一个错误处理函数
我把密码输错了怎么办
要不要加个封面？
这道题我做错了，给我讲讲
不客气，应该的
再来一份体育新闻
差不多了，就这样吧
如果格式不对就告诉我
信息不对称是什么意思
客户留言：你们发错货了
好的，发给老王
最近睡眠少了很多，有什么建议
别的都挺好
不，不用发邮件了
太好了，正是我要的`),
  },
};

const rows = Object.entries(SETS).map(([language, { corrections, others }]) => {
  const found = corrections.filter(isCorrection).length;
  const falseAlarms = others.filter(isCorrection).length;
  const [precision, recall] = [`${found}/${found + falseAlarms}`, `${found}/${corrections.length}`];
  return { language, precision, recall, "other messages": others.length };
});
console.table(rows);
