"""Find the Chinese full names that a dictionary entry splits, as 黛玉 splits 林黛玉 into 林 and 黛玉."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from embedlab.corpus.names import MergedName
from embedlab.corpus.scripts import simplify_chinese
from embedlab.corpus.view import CorpusView

MIN_COUNT = 3
# Common surnames, without those that are more often function words, such as 向, 于 and 何.
_SURNAMES = {
    *"王李张刘陈杨黄赵吴周徐孙马朱胡郭林罗郑梁谢宋唐许韩冯邓曹彭萧肖田董袁潘蒋蔡余杜叶程苏魏吕丁沈姚卢姜崔钟谭陆汪范金石廖",
    *"贾夏韦傅白邹孟熊秦邱江尹薛阎段雷侯龙史陶黎贺顾毛郝龚邵钱严武戴莫孔汤甄鲁关柴晁庞荀邢尤柳梅阮岳乔庄洪颜葛裴殷祝花",
    *["诸葛", "司马", "夏侯", "公孙", "欧阳", "上官", "令狐", "慕容", "东方", "呼延", "司徒", "皇甫", "西门", "尉迟"],
}


def predict_split_names(names: Iterable[MergedName]) -> list[str]:
    """Return the full names that would be split if `names` were added to the dictionary, most frequent first."""
    counts = Counter(
        {
            form: count
            for each in names
            for form, count in each.forms.items()
            if form.endswith(each.name) and _is_full_name(form.removesuffix(each.name), each.name)
        }
    )
    return _list_frequent(counts)


def find_split_names(text: CorpusView, dictionary: Sequence[str]) -> list[str]:
    """Return the full names that occur in `text` as a surname and an entry of `dictionary`, most frequent first."""
    entries = set(dictionary)
    is_entry = np.array([word in entries for word in text.words])
    positions = np.setdiff1d(np.flatnonzero(is_entry[text.ids]), text.starts)
    pairs, counts = np.unique(np.stack([text.ids[positions - 1], text.ids[positions]]), axis=1, return_counts=True)
    words = ((text.words[first], text.words[second]) for first, second in pairs.T.tolist())
    return _list_frequent(
        Counter({"".join(pair): int(n) for pair, n in zip(words, counts, strict=True) if _is_full_name(*pair)})
    )


def _is_full_name(surname: str, name: str) -> bool:
    """A `name` that begins with a surname is full already, and one character before it belongs to another word."""
    return simplify_chinese(surname) in _SURNAMES and (len(surname) > 1 or simplify_chinese(name[0]) not in _SURNAMES)


def _list_frequent(counts: Counter[str]) -> list[str]:
    return [name for name, count in counts.most_common() if count >= MIN_COUNT]
