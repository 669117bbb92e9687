"""Scripts and frequent words that give a language away. A tie goes to the earlier language."""

SCRIPTS = (
    ("\u0370", "el"),
    ("\u0400", "ru uk bg sr mk be kk ky mn tg tt"),
    ("\u0530", "hy"),
    ("\u0590", "he yi"),
    ("\u0600", "ar fa ur ps ku ug sd"),
    ("\u0700", ""),
    ("\u0900", "hi mr ne sa"),
    ("\u0980", "bn as"),
    ("\u0a00", "pa"),
    ("\u0a80", "gu"),
    ("\u0b00", "or"),
    ("\u0b80", "ta"),
    ("\u0c00", "te"),
    ("\u0c80", "kn"),
    ("\u0d00", "ml"),
    ("\u0d80", "si"),
    ("\u0e00", "th"),
    ("\u0e80", "lo"),
    ("\u0f00", "bo dz"),
    ("\u1000", "my"),
    ("\u10a0", "ka"),
    ("\u1100", "ko"),
    ("\u1200", "am ti"),
    ("\u13a0", ""),
    ("\u1780", "km"),
    ("\u1800", ""),
    ("\u3040", "ja"),
    ("\u3100", "zh ja"),
    ("\ua000", ""),
    ("\uac00", "ko"),
)
"""Where each block of Unicode begins, and the languages written in it."""

COMMON_WORDS = {
    "en": "the of and to in is that for with are was this on by from it you as at be have not or"
    " an which my your we",
    "de": "der die das und ist nicht mit von den zu ein eine auf für sich im dem auch werden sind"
    " wird des in ich sie es über bei",
    "fr": "le la les et des est une du dans pour que qui pas sur au avec sont ce il de un en à"
    " par plus vous nous aux",
    "es": "el la los las de que en es un una por con para del se no al como más su pero está"
    " son sus lo muy",
    "pt": "os as de que em é um uma para com não do da dos das no na por mais se ao são seu"
    " você foi",
    "it": "il la le gli di che è un una per con non del della in si sono da più nel dei anche"
    " alla questo come delle",
    "nl": "de het een en van is dat niet op te met voor zijn in ook aan die er maar naar wordt"
    " bij uit je ik deze",
    "sv": "och att det som är en ett på av för med inte till den har om jag från kan men sig",
    "da": "og at det som er en et på af for med ikke til den har om jeg fra kan sig efter"
    " meget blev hvad nogle",
    "no": "og å det som er en et på av for med ikke til den har om jeg fra kan seg etter mye"
    " ble hva noen",
    "fi": "ja on ei että se oli ovat mutta myös kun tai hän joka kanssa sen niin kuin voi tämä",
    "pl": "na się nie do jest że to jak od po przez dla ale są oraz czy tak jego tylko",
    "cs": "na se je že do pro jako ale jsou nebo by od také který které při jsem podle",
    "sk": "na sa je že do pre ako ale sú alebo by od aj ktorý ktoré pri som podľa",
    "hr": "na se je da su za od sa koji kao ali ili što nije biti će iz koja samo bio",
    "hu": "az és hogy nem is egy van meg de ez volt csak vagy mint már még kell azt pedig",
    "ro": "și şi în de la cu este că nu pe un din care pentru sunt mai să se sau fost ale",
    "tr": "ve bir bu için ile da de çok olarak daha en olan gibi ama ne her var kadar sonra",
    "id": "dan yang di ini itu dengan untuk dari tidak dalam adalah pada akan ke juga atau oleh",
    "vi": "và của là có không được trong cho các một những với này người để đã khi ở",
    "ca": "el la els les de que en és un una per amb del no al com més són dels però aquest",
    "ru": "и в не на что с это как по он из к но для от был его или только также",
    "uk": "і в не на що з це як по він із до але для від був його або та також у є",
    "bg": "и в не на че с това като по той от да се за е са ще или само също",
    "sr": "и у не на што са то као по он од да се за је су ће или само који",
    "ar": "في من على إلى أن عن مع هذا التي الذي هذه كان ما لا هو",
    "fa": "در به از که این را با است برای آن یک می شود های",
    "ur": "کے میں کی ہے اور سے کو کا نے پر ہیں یہ",
}
