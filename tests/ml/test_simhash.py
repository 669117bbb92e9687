from loopback import prose

from salticid.ml.simhash import fingerprint


def distance(one, other):
    return ((fingerprint(one) ^ fingerprint(other)) % 2**64).bit_count()


def test_a_small_change_moves_few_bits():
    texts = [prose(seed, 1500) for seed in range(40)]
    near = [distance(text, f"{text} Visitor 1234") <= 3 for text in texts]
    assert sum(near) >= 36


def test_different_texts_are_far_apart():
    assert min(distance(prose(seed), prose(seed + 100)) for seed in range(40)) > 12


def test_text_without_spaces_has_a_fingerprint():
    assert distance("信天翁是一种大型海鸟分布在南半球", "今天的火车因为大雪全部停止运行") > 12


def test_a_few_words_have_none():
    assert fingerprint("") is None
    assert fingerprint("Coming soon") is None
