// A small model follows an example where it cannot follow a description, and writes in the example's language whatever
// it is told. The field, scaling recipes, is far from most skills'.

type Four = [string, string, string, string];

interface Wording {
  brief: string;
  criteria: Four;
  kinds: Four;
  people: string[];
  recipe: string;
  request: string;
  /** The request when a tool has the recipe, and the title that it names. */
  byTitle: [request: string, title: string];
  answer: string;
}

const ENGLISH: Wording = {
  brief: "Users paste a recipe and say how many people are eating. They want the recipe back with new amounts.",
  criteria: [
    "Does the answer keep every ingredient of the recipe?",
    "Does the answer scale each amount correctly?",
    "Does the answer give weights in grams?",
    "Does the answer use only ingredients that the user gave?",
  ],
  kinds: [
    "a short, clear recipe",
    "a long, messy recipe",
    "a recipe with a missing amount",
    "a recipe that contradicts itself",
  ],
  people: [
    "a caterer with a wedding buffet",
    "a scout leader with a camp stew",
    "a father with baby food",
    "a baker with sourdough",
    "a student with noodles",
    "a nurse with a staff lunch",
  ],
  recipe:
    "Gran's lemon cake (serves 8)\n200 g butter\n3 eggs\n1 1/2 cups flour\nzest of 2 lemons\nBake 40 min at 180 C.",
  request: "Can you scale this for 12 people? It's for Saturday.",
  byTitle: ["Can you scale my lemon cake for 12 people? It's for Saturday.", "lemon cake"],
  answer: "Multiplies by 1.5: 300 g butter, 4 or 5 eggs, 3 lemons.",
};

const WORDINGS: Record<string, Wording> = {
  "Traditional Chinese": {
    brief: "使用者貼上食譜並說明有幾個人要吃，希望拿回換算好份量的食譜。",
    criteria: [
      "回答是否保留食譜裡的每一項材料？",
      "回答是否正確換算每一項份量？",
      "回答裡的重量是否都以公克表示？",
      "回答是否只用使用者提供的材料？",
    ],
    kinds: ["簡短清楚的食譜", "又長又亂的食譜", "少了一項份量的食譜", "前後矛盾的食譜"],
    people: [
      "準備婚宴的外燴師傅",
      "煮露營晚餐的領隊",
      "做副食品的爸爸",
      "烤酸種麵包的師傅",
      "煮麵的學生",
      "張羅同事午餐的護理師",
    ],
    recipe: "外婆的檸檬蛋糕（8 人份）\n奶油 200 公克\n雞蛋 3 顆\n麵粉一杯半\n檸檬 2 顆\n180 度烤 40 分鐘。",
    request: "可以幫我換成 12 人份嗎？星期六要用。",
    byTitle: ["可以把我的檸檬蛋糕換成 12 人份嗎？星期六要用。", "檸檬蛋糕"],
    answer: "全部乘以 1.5：奶油 300 公克、雞蛋 4 或 5 顆、檸檬 3 顆。",
  },
  "Simplified Chinese": {
    brief: "用户粘贴菜谱并说明有几个人吃，希望拿回换算好用量的菜谱。",
    criteria: [
      "回答是否保留菜谱里的每一种材料？",
      "回答是否正确换算每一项用量？",
      "回答里的重量是否都以克表示？",
      "回答是否只用用户提供的材料？",
    ],
    kinds: ["简短清楚的菜谱", "又长又乱的菜谱", "少了一项用量的菜谱", "前后矛盾的菜谱"],
    people: [
      "准备婚宴的厨师",
      "做露营晚饭的领队",
      "做辅食的爸爸",
      "烤酸面包的师傅",
      "煮面条的学生",
      "张罗同事午饭的护士",
    ],
    recipe: "外婆的柠檬蛋糕（8 人份）\n黄油 200 克\n鸡蛋 3 个\n面粉一杯半\n柠檬 2 个\n180 度烤 40 分钟。",
    request: "能帮我换成 12 人份吗？星期六要用。",
    byTitle: ["能把我的柠檬蛋糕换成 12 人份吗？星期六要用。", "柠檬蛋糕"],
    answer: "全部乘以 1.5：黄油 300 克、鸡蛋 4 或 5 个、柠檬 3 个。",
  },
};

/** Replies for the two prompts: a plan, and a message with its text pasted in or fetched by a tool. */
export function exampleIn(language: string): { plan: object; pasted: { pasted_text: string }; withTool: object } {
  const { brief, criteria, kinds, people, recipe, request, byTitle, answer } = WORDINGS[language] ?? ENGLISH;
  const [complete, correct, format, faithful] = criteria;
  const pasted = { pasted_text: recipe, request, good_answer: answer };
  const tool_results = [{ tool: "get_recipe", argument: byTitle[1], output: recipe }];
  return {
    plan: {
      brief,
      input: "pasted text",
      criteria: { complete, correct, format, faithful, more: [] },
      request_kinds: kinds,
      people,
    },
    pasted,
    withTool: { pasted_text: "", request: byTitle[0], tool_results, good_answer: answer },
  };
}
