"""The words of dates in some thirty languages."""

from datetime import timedelta

_MONTH_NAMES = """
january february march april may june july august september october november december
januar februar märz april mai juni juli august september oktober november dezember
jänner feber mrz april maj juni juli augusti september oktober november desember
januari februari maart april mei juni juli augustus september oktober november december
januari februari mrt april mei juni juli agustus september oktober november desember
januari februari maret april mei juni juli agustus september oktober november desember
januar februar marts april maj juni juli avgust september oktober november december
janvier février mars avril mai juin juillet août septembre octobre novembre décembre
janvier fevrier mars avril mai juin juillet aout septembre octobre novembre decembre
enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre
gener febrer març abril maig juny juliol agost setembre octubre novembre desembre
janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro
gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre
ianuarie februarie martie aprilie mai iunie iulie august septembrie octombrie noiembrie decembrie
styczeń luty marzec kwiecień maj czerwiec lipiec sierpień wrzesień październik listopad grudzień
stycznia lutego marca kwietnia maja czerwca lipca sierpnia września października listopada grudnia
leden únor březen duben květen červen červenec srpen září říjen listopad prosinec
ledna února března dubna května června července srpna září října listopadu prosince
január február március április május június július augusztus szeptember október november december
tammikuuta helmikuuta maaliskuuta huhtikuuta toukokuuta kesäkuuta heinäkuuta elokuuta syyskuuta
lokakuuta marraskuuta joulukuuta
ocak şubat mart nisan mayıs haziran temmuz ağustos eylül ekim kasım aralık
январь февраль март апрель май июнь июль август сентябрь октябрь ноябрь декабрь
января февраля марта апреля мая июня июля августа сентября октября ноября декабря
січня лютого березня квітня травня червня липня серпня вересня жовтня листопада грудня
януари февруари март април май юни юли август септември октомври ноември декември
ιανουαρίου φεβρουαρίου μαρτίου απριλίου μαΐου ιουνίου ιουλίου αυγούστου σεπτεμβρίου οκτωβρίου
νοεμβρίου δεκεμβρίου
يناير فبراير مارس أبريل مايو يونيو يوليو أغسطس سبتمبر أكتوبر نوفمبر ديسمبر
ינואר פברואר מרץ אפריל מאי יוני יולי אוגוסט ספטמבר אוקטובר נובמבר דצמבר
"""


def _months() -> dict[str, int]:
    """Each name and its abbreviations. Where two clash, the earlier language has it."""
    names = [(name, at % 12 + 1) for at, name in enumerate(_MONTH_NAMES.split())]
    short = {name[:length]: month for name, month in reversed(names) for length in (3, 4, 5, 6)}
    return short | dict(names)


MONTHS = _months()

_UNIT_NAMES = {
    1: "s sec secs second seconds sekunde sekunden sekunder seconde secondes seconden segundo "
    "segundos secondo secondi sekund sekundy saniye detik секунду секунды секунд 秒 초",
    60: "m min mins minute minutes minuten minuut minuto minutos minuti minut minuty minutę "
    "minutami minuter minutter minuuttia perce dakika menit phút минуту минуты минут хвилин "
    "分 分钟 分鐘 분",
    3600: "h hr hrs hour hours std stunde stunden heure heures hora horas ora ore uur uren "
    "godz godzinę godziny godzin hodinou hodinami timme timmar time timer tuntia órája saat jam "
    "giờ час часа часов годину години годин 小时 小時 時間 시간",
    86400: "d day days tag tage tagen jour jours día días dia dias giorno giorni dag dagen dagar "
    "dage dager dzień dni dnem dny päivää napja gün hari ngày zile день дня дней дні днів "
    "天 日 일",
    7 * 86400: "w wk wks week weeks woche wochen semaine semaines semana semanas settimana "
    "settimane weken tydzień tygodnie tygodni týdny vecka veckor uger uker viikkoa hete hafta "
    "minggu tuần неделю недели недель тижні 周 週 週間 주",
    30 * 86400: "mo mos month months monat monate monaten mois mes meses mês mese mesi maand "
    "maanden miesiąc miesiące miesięcy měsíci månad månader måneder kuukautta hónapja ay bulan "
    "tháng luni месяц месяца месяцев місяці місяців 个月 個月 ヶ月 か月 개월",
    365 * 86400: "y yr yrs year years jahr jahre jahren an ans año años ano anos anno anni jaar "
    "rok lata lat rokem lety år vuotta éve yıl tahun năm ani год года лет рік роки років 年 년",
}
UNITS = {
    name: timedelta(seconds=seconds)
    for seconds, names in _UNIT_NAMES.items()
    for name in names.split()
}
ONE = "an?|one|eine[mr]?|une?|un[ao]|uma?|een|en|ett"
AGO_BEFORE = "vor|il y a|hace|há|před|acum|för|for(?=.* siden)"
AGO_AFTER = (
    "ago|fa|geleden|temu|sedan|siden|sitten|önce|lalu|yang lalu|trước|atrás|назад|тому|前|전"
)

_DAY_NAMES = (
    "today heute aujourd'hui aujourd’hui hoy hoje oggi vandaag dzisiaj dziś dnes idag tänään "
    "bugün astăzi сегодня сьогодні σήμερα 今天 今日 오늘",
    "yesterday gestern hier ayer ontem ieri gisteren wczoraj včera igår eilen tegnap dün kemarin "
    "вчера вчора χθες 昨天 昨日 어제",
    "vorgestern avant-hier anteayer eergisteren przedwczoraj позавчера 前天",
)
DAYS_BACK = {name: back for back, names in enumerate(_DAY_NAMES) for name in names.split()}
JUST_NOW = (
    "just now|(?:a )?moments? ago|a few (?:seconds|moments) ago|gerade eben|à l['’]instant"
    "|только что|刚刚|たった今"
)

_WEEKDAY_NAMES = """
monday tuesday wednesday thursday friday saturday sunday
montag dienstag mittwoch donnerstag freitag samstag sonntag
lundi mardi mercredi jeudi vendredi samedi dimanche
lunes martes miércoles jueves viernes sábado domingo
lunedì martedì mercoledì giovedì venerdì sabato domenica
maandag dinsdag woensdag donderdag vrijdag zaterdag zondag
понедельник вторник среда четверг пятница суббота воскресенье
"""
WEEKDAYS = {name: at % 7 for at, name in enumerate(_WEEKDAY_NAMES.split())}
