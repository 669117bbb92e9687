import json

from loopback import prose

import salticid

URL = "https://example.org/questions/7/how-do-i-sharpen-a-scythe"
WORDS = [
    "My scythe tears the grass instead of cutting it, though I use the stone. What is wrong?",
    "The edge has grown too thick. Peen it on an anvil first, and only then go on with the stone.",
    "Mow early in the morning while the dew is on the grass, and keep the blade on the ground.",
]


def byline(number):
    return (
        f'<a href="/users/{number}/mower{number}">mower{number}</a> <time>May {number}, 2024</time>'
    )


def comments(owner):
    items = "".join(
        f'<li class="comment"><span class="copy">I have often wondered about this too, and would '
        f"like to hear more of case {owner}.{number}.</span> {byline(number)}</li>"
        for number in range(10, 16)
    )
    return f'<div class="comments"><ul>{items}</ul></div>'


def test_marked_answers_are_the_posts_with_their_comments_under_them():
    def part(number):
        text = f'<div class="cell"><div class="prose" itemprop="text"><p>{WORDS[number]}</p></div>'
        return f"{text}{byline(number + 1)}</div>{comments(number)}"

    answers = "".join(
        f'<div itemprop="{role}Answer" itemscope itemtype="https://schema.org/Answer">{part(n)}</div>'
        for n, role in ((1, "suggested"), (2, "accepted"))
    )
    question = f'<div itemscope itemtype="https://schema.org/Question">{part(0)}{answers}</div>'
    posts = salticid.analyze(f"<title>Scythes - Questions</title>{question}", URL).posts
    assert [(post.text, post.author, post.accepted) for post in posts[::7]] == [
        (WORDS[0], "mower1", False),
        (WORDS[1], "mower2", False),
        (WORDS[2], "mower3", True),
    ]
    assert [post.parent for post in posts] == [None, *[0] * 6, None, *[7] * 6, None, *[14] * 6]
    assert (posts[8].author, posts[8].date) == ("mower10", "2024-05-10")
    assert posts[8].text.endswith("more of case 1.10.")


def test_many_comments_do_not_displace_the_answers(view):
    def remarks(owner):
        return "".join(
            f'<div class="comment">{byline(day)}<div class="comment-body">'
            f"<p>{prose(100 * owner + day)}</p></div></div>"
            for day in range(10, 16)
        )

    page = "".join(
        f'<div class="entry">{byline(n)}<div class="cell"><p>{text}</p></div>{remarks(n)}</div>'
        for n, text in enumerate(WORDS, 1)
    )
    posts = view(f"<h1>Scythes</h1><div>{page}</div>", URL).read_posts()
    assert [post.text for post in posts if not post.is_comment] == WORDS
    assert [post.parent for post in posts] == [None, *[0] * 6, None, *[7] * 6, None, *[14] * 6]


def test_linked_data_names_the_accepted_answer():
    data = {"@type": "QAPage", "mainEntity": {"acceptedAnswer": {"text": f"<p>{WORDS[1]}</p>"}}}
    posts = "".join(
        f'<div class="post">{byline(number)}<div class="body"><p>{text}</p></div></div>'
        for number, text in enumerate(WORDS, 1)
    )
    page = f'<script type="application/ld+json">{json.dumps(data)}</script>{posts}'
    assert [post.accepted for post in salticid.analyze(page, URL).posts] == [False, True, False]
