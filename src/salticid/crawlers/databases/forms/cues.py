"""Words that tell what a form is for, in the web's commoner languages.

The classifier learns what each group is worth, and so knows words that its examples lacked.
"""

import re

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_NOT_LETTERS = re.compile(r"[\W\d_]+")

# A space stands for the edge of a word.
_CUES = {
    "search": "search| find| query|keyword|look ?up| such(e|en|begriff)|finden|cherch|busca"
    "|búsq|busq|pesquis| cerca|ricerca|zoek|szuka| sök| søg| søk| haku|hled|keres| ara |поиск|найти"
    "|искать|пошук|搜索|搜尋|查询|検索|검색|بحث|tìm| cari |αναζήτ",
    "filter": "filter|filtr|refine|browse|advanced|results|matching|show me|фильтр|подобрать",
    "range": " min | max |minimum|maximum| from | to |between|range| any | all ",
    "login": "log ?in|log ?on|sign ?in|sign ?on|anmelden|einloggen|connexion|connecter|iniciar ses"
    "|entrar|accedi|inloggen|zaloguj|войти|вход|登录|登入|ログイン|로그인|authenticat",
    "remember": "remember|keep me|stay (logged|signed)|запомнить|angemeldet bleiben",
    "user": "user ?name|user ?id|nick ?name|benutzername|usuario|identifiant|логин|用户名",
    "password": "passw|pwd| pass |kennwort|mot de passe|contraseña|senha|wachtwoord|hasło|парол"
    "|密码|パスワード",
    "register": "regist|sign ?up|create (an |my |your |new )?account|inscri|rejestr|регистр|注册"
    "|登録|join now",
    "recover": "forgot|lost ?pass|reset|recover|retriev|remind|vergessen|oubli|olvid|recuper"
    "|забыл|восстанов|找回|忘记",
    "contact": "contact|kontakt|contatt|contato|feedback|enquir|inquir|call ?back|обратн|联系"
    "|問い?合|get in touch",
    "message": "message|comment|subject|reply|question|nachricht|kommentar|mensaje|mensagem"
    "|messaggio|bericht|wiadomo|сообщени|коммент|отзыв|留言|评论",
    "send": " send|senden|envoyer|enviar| invia|verstu|wyślij|отправ|发送|送信",
    "subscribe": "subscri|news ?letter|mailing ?list|list manage|mailchimp|feedburner|abonn|suscr"
    "|iscriv|nieuwsbrief|boletín|подпис|рассылк|订阅|購読|opt ?in| alerts? |inbox|notify",
    "order": " cart|basket|add ?to| buy|check ?out|purchase|order now|place (my |your )?order"
    "|warenkorb|kaufen|bestell|panier|acheter|carrito|comprar|carrello|winkelwagen|koszyk|корзин"
    "|купить|заказ|购物车|购买|カート|paypal|donat",
    "quantity": " qty|quantit|cantidad|menge|anzahl|количеств|数量| sku |product ?id|variant",
    "payment": "card ?(number|holder)|credit ?card| cvv| cvc| iban |billing",
    "email": " e ?mail| mail |correo|courriel|почт|邮箱|メール",
    "person": "(first|last|full|your|sur) ?name|[fl]name|vorname|prénom|nombre|ваше имя|姓名",
    "phone": "phone| tel |mobile|telefon|téléphone|teléfono|телефон|电话",
    "captcha": "captcha|security code|verification|验证码",
    "terms": "terms|agree|privacy|accept|соглас",
    "display": " sort|order ?by|per ?page|language| lang |currency|jump|locale|сортир",
    "vote": " vote| poll|rating|survey|голос",
}
_PATTERNS = {name: re.compile(pattern) for name, pattern in _CUES.items()}


def plain_words(text: str) -> str:
    """Lower-case words with a space on either side; `userName_2` gives ` user name `."""
    return f" {_NOT_LETTERS.sub(' ', _CAMEL_HUMP.sub(' ', text)).lower().strip()} "


def cues_in(words: str) -> list[str]:
    """The names of the cues that occur in a text from `plain_words`."""
    if words.isspace():
        return []
    return [name for name, pattern in _PATTERNS.items() if pattern.search(words)]
