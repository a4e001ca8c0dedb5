import pytest
from hypothesis import given
from hypothesis import strategies as st

from sites import by_path
from threshr import UsageError
from threshr.outline.language import check_language, language_of

TEXTS = {
    "fr": "Le meunier ouvre la vanne chaque matin, et la roue tourne jusqu'au soir pour moudre le blé du village.",
    "en": "The miller opens the sluice every morning, and the wheel turns until evening to grind the village's wheat.",
    "ru": "Каждое утро мельник открывает заслонку, и колесо вращается до самого вечера, чтобы смолоть пшеницу.",
    "hi": "किसान हर सुबह अपने खेत में जाता है और शाम तक काम करता है, क्योंकि उसके परिवार को अनाज की ज़रूरत है।",
    "mr": "शेतकरी दररोज सकाळी आपल्या शेतात जातो आणि संध्याकाळपर्यंत काम करतो, कारण त्याच्या कुटुंबाला धान्याची गरज आहे.",
    "ne": "किसान हरेक बिहान आफ्नो खेतमा जान्छ र साँझसम्म काम गर्छ, किनभने उसको परिवारलाई अन्नको आवश्यकता छ।",
    "ha": "Manomi yana zuwa gonarsa kowace safiya, kuma yana aiki har zuwa yamma saboda iyalinsa suna bukatar hatsi.",
    "zh": "磨坊主每天早上打開水閘，水車一直轉到傍晚，把村子裡的小麥磨成麵粉，然後再送到鎮上的市場去賣。",
}
FIRST_RELEASE_CODES = """
aa ab af ak am ar as ay az ba be bg bh bi bn bo br bs ca ceb chr co crs cs cy da de dv dz el en eo es et eu fa fi fj
fo fr fy ga gd gl gn gu gv ha haw he hi hmn hr ht hu hy ia id ie ig ik is it iu ja jv ka kha kk kl km kn ko ks ku ky
la lb lg lif ln lo lt lv mfe mg mi mk ml mn mr ms mt my na ne nl nn no nr nso ny oc om or pa pl ps pt qu rm rn ro ru
rw sa sco sd sg si sk sl sm sn so sq sr ss st su sv sw syr ta te tg th ti tk tl tlh tn to tr ts tt ug uk ur uz ve vi
vo war wo xh yi yo za zh zu zzp
"""
# French lies behind one English page, and more of it behind two.
CHAIN = ["/en0", "/fr1", "/en2", "/fr3", "/en4", "/en5", "/fr6"]


def chain():
    return {
        path: f'<html lang="en"><p>{TEXTS[path[1:3]]} {at} <a href="{following}">→</a></p>'
        for at, (path, following) in enumerate(zip(CHAIN, CHAIN[1:] + CHAIN[:1], strict=True))
    }


@pytest.mark.parametrize("code", TEXTS)
def test_the_text_outweighs_a_wrong_declaration(code):
    assert language_of(TEXTS[code]) == language_of(TEXTS[code], "en-GB") == code


def test_the_declaration_and_then_the_charset_speak_for_a_text_too_short_to_tell():
    assert language_of("42", "fr-CA") == "fr"
    assert language_of("42", charset="Shift_JIS") == "ja"
    assert language_of("42", charset="utf-8") == ""


def test_traditional_chinese_that_says_so_is_not_japanese():
    assert language_of(TEXTS["zh"], "zh-TW") == "zh"


@pytest.mark.parametrize("text", ["秋天我们把苹果摘下来，放在仓库里。", "水車與磨坊"])
def test_short_chinese_that_says_so_is_not_japanese(text):
    assert language_of(text, "zh") == language_of(text, "zh", host_language="ja") == "zh"


def test_the_host_s_language_decides_only_what_the_text_and_the_declaration_leave_open():
    assert language_of("42", host_language="cy") == "cy"
    assert language_of("42", "fr", host_language="cy") == "fr"
    assert language_of("Contact information", host_language="en") == "en"
    assert language_of(TEXTS["fr"], "en", host_language="en") == "fr"


def test_a_language_that_the_model_lacks_is_taken_from_the_declaration():
    maori = "Ka haere te kaiahuwhenua ki tana māra i ia ata, ā, ka mahi tonu ia tae noa ki te ahiahi mō tōna whānau."
    assert (language_of(maori, "mi"), language_of(TEXTS["en"], "mi")) == ("mi", "en")
    assert language_of("ሓረስታይ ኩሉ ንግሆ ናብ ግራቱ ይኸይድ ክሳብ ምሸት ድማ ይሰርሕ", host_language="ti") == "ti"


def test_every_code_of_the_first_release_can_be_a_focus():
    for code in FIRST_RELEASE_CODES.split():
        check_language(code, "threshr.toml")


@given(st.text(st.characters()), st.text(max_size=6))
def test_any_text_gets_a_code_or_none(text, declared):
    code = language_of(text, declared)
    assert code == "" or (code.isalpha() and len(code) <= 3)


@pytest.mark.parametrize(
    ("settings", "reached"),
    [({}, 3), ({"focus.distance": 1}, 6), ({"focus.distance": 2}, 7), ({"focus.mode": "soft"}, 7)],
)
def test_how_far_each_strategy_goes_through_other_languages(serve, crawled, settings, reached):
    site = serve(chain())
    crawl = crawled(site.url("/en0"), focus__language="fr", settings=settings)
    assert site.paths[1:] == CHAIN[:reached]
    assert [path for path, why in by_path(crawl, "reason").items() if why == "off_language"] == CHAIN[reached:][:1]


def test_soft_focus_takes_a_french_page_s_links_first(serve, new_crawl):
    site = serve(chain() | {"/en0": chain()["/en0"].replace("/fr1", "/en2")})
    crawl = new_crawl(site.url("/en0"), focus__language="fr", focus__mode="soft")
    crawl.run(rounds=2)
    crawl.inject(site.url("/fr6"))
    site.pages["/fr6"] = chain()["/fr6"].replace("/en0", "/en4")
    site.pages["/fr3"] = chain()["/en2"].replace("/fr3", "/en5")
    crawl.run(rounds=1)
    promise = by_path(crawl, "promise")
    assert promise["/en4"] > promise["/en5"]


def test_a_language_s_name_is_answered_with_its_code(new_crawl):
    with pytest.raises(UsageError, match='write "fr"'):
        new_crawl(focus__language="French")
