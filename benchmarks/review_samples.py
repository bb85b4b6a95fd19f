"""An invented news story in each language, with its sources, and with a few errors for the review page to show."""

from typing import NamedTuple


class Story(NamedTuple):
    draft: str
    sources: dict[str, str]


NIGHT_BUSES = Story(
    """# Night buses carried 1.2 million riders in their first year

Harwick's night buses carried 1.2 million passengers in their first twelve months, according to the city's transport \
authority [1]. Ridership on Friday and Saturday nights rose **93%** between the first quarter and the last [1]. \
The network has six routes, and runs every 30 minutes from midnight to 5 a.m. [1].

Most of the passengers are not out for the evening. In a survey of 2,900 riders, 58% said that they were travelling \
to or from work [2]. Hospital staff were the largest single group [2]. Taxi firms say that their takings have \
fallen by a fifth.

## What it costs

The service cost £4.6 million to run, and fares covered 41% of that [1]. "We never expected it to pay for itself," \
said Maria Okafor, the authority's director of operations [1]. She called the hospital route a game-changer.

| Route | Passengers | On time |
|---|--:|--:|
| N1 Hospital | 342,000 | 91% |
| N2 Airport | 268,000 | 84% |
| N4 University | 197,000 | 88% |

## What comes next

- A seventh route will serve the Eastgate industrial estate from March [1].
- The single fare will stay at £2.50 until 2028 [1].
- The council will vote on permanent funding on 14 January [1].

Riders' chief complaint is the wait: 46% want a bus every 15 minutes [2].
""",
    {
        "Transport authority, annual review": """Night network: the first year

The night network carried 1.2 million passengers in its first twelve months, against a forecast of 950,000. The \
network has six routes, which run every 30 minutes from midnight to 5 a.m.

Demand grew steadily. Ridership on Friday and Saturday nights rose 39% between the first quarter and the last. \
On other nights it rose 22%.

The service cost £4.6 million to run. Fares covered 41% of that cost, and the rest came from the workplace parking \
levy. "We never expected it to pay for itself," said Maria Okafor, director of operations. "The test is whether \
people can get to work."

The N1 Hospital route carried 342,000 passengers, and 91% of its buses were on time. The N2 Airport route carried \
286,000 passengers, and 84% of its buses were on time. The N4 University route carried 197,000 passengers, and 88% \
of its buses were on time.

A seventh route will serve the Eastgate industrial estate from March. The single fare will stay at £2.50 until 2028. \
The council will vote on permanent funding on 14 January.
""",
        "Passenger survey": """Who rides at night

We surveyed 2,900 riders on board in October. Of these, 58% said that they were travelling to or from work, and 27% \
were going home after an evening out. Hospital staff were the largest single group, followed by airport workers.

The chief complaint of riders is the wait: 46% want a bus every 15 minutes. Only 6% said that they felt unsafe.
""",
    },
)

LIBRARIES = Story(
    """# 城市书房三年：借书的人回来了

临江市的城市书房去年接待读者 1280 万人次，比上年增长 23%[1]。全市现有城市书房 86 家，其中 31 家通宵开放[1]。\
图书外借量达到 **540 万册**，创下历史新高[1]。

来的人也变了。一项覆盖 3500 名读者的调查显示，四成读者在晚上八点以后到馆[2]。35 岁以下的读者占 62%[2]。\
不少家长表示，孩子的近视率因此明显下降。

## 钱从哪里来

每家书房一年的运营成本约为 28 万元，由市、区两级财政各承担一半[1]。\
市图书馆馆长周岚说：“我们想让书房像便利店一样近。”[1]\
这堪称公共文化服务的天花板。

| 城区 | 书房数量 | 接待人次 |
|---|--:|--:|
| 江北区 | 32 家 | 510 万 |
| 南湖区 | 29 家 | 430 万 |

## 下一步

- 明年将新建 14 家书房，重点放在老旧小区[1]。
- 通借通还将在 6 月覆盖所有乡镇[1]。
""",
    {
        "市图书馆年度报告": """城市书房运行情况

去年，临江市城市书房共接待读者 1280 万人次，比上年增长 23%。全市现有城市书房 86 家，其中 31 家通宵开放。\
图书外借量达到 450 万册，创下历史新高。

每家书房一年的运营成本约为 28 万元，由市、区两级财政各承担一半。市图书馆馆长周岚说：“我们想让书房像便利店一样近。”

江北区有书房 32 家，接待 510 万人次。南湖区有书房 29 家，接待 430 万人次。

明年将新建 12 家书房，重点放在老旧小区。通借通还将在 6 月覆盖所有乡镇。
""",
        "读者调查": """本次调查覆盖 3500 名读者。40% 的读者在晚上八点以后到馆。35 岁以下的读者占 62%。

读者最希望增加的是自习座位，其次是少儿图书。
""",
    },
)
