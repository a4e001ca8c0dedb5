"""The stock phrases and markup by which `interstitials.py` recognises a page. Phrases are lower-case regexes."""

# A whole title or heading.
CHALLENGE_HEADLINES = (
    r"(?:just a|one) moment(?:,? please)?|please wait|one more step|attention required|access denied",
    r"(?:human|bot|security|browser) (?:verification|check(?:point)?)|verification required|robot check|captcha",
    r"vercel security checkpoint|client challenge|ddos-guard|pardon our interruption|robot or human",
    r"are you (?:a )?(?:robot|human)|(?:please )?(?:verify|verifying|confirm) (?:that )?you(?: are|'re) (?:a )?human",
    r"checking your browser.*|making sure you're not a bot|access to this page has been denied",
    r"you are being redirected|einen (?:moment|augenblick)(?:,? bitte)?|nur einen moment|sicherheits(?:über)?prüfung",
    r"un (?:instant|moment)|vérification de sécurité|un momento|um momento|ci siamo quasi|even geduld|cierpliwości",
    r"один момент|вы не робот|проверка браузера",
    r"しばらくお待ちください|请稍候|請稍候|安全验证|人机验证|잠시만 기다리십시오",
)
# Anywhere in the text.
CHALLENGE_REQUESTS = (
    r"(?:verify|verifying|confirm|prove|sure) (?:that )?you(?: are|'re) (?:a human|human|not a (?:ro)?bot)",
    r"(?:checking|verifying) (?:your browser|if the site connection is secure)|review the security of your connection",
    r"enable (?:javascript|js) and (?:cookies to continue|disable any ad blocker)|made us think you were a bot",
    r"unusual (?:traffic|activity) from your|complete the security check|request is being verified",
    r"dass sie (?:ein mensch|kein (?:ro)?bot(?:er)?) sind|ihr browser wird (?:über|ge)prüft",
    r"que vous (?:êtes (?:un )?humain|n'êtes pas un robot)|vérification de votre navigateur",
    r"que (?:usted )?(?:eres|es) (?:un )?(?:ser )?humano|no (?:eres|es) un robot|(?:você é humano|não é um robô)",
    r"(?:sei|essere) (?:un )?(?:essere )?umano|non sei un robot|dat (?:u|je) (?:een mens|geen robot) bent",
    r"że jesteś człowiekiem|что вы (?:не робот|человек)|人間であることを確認|您是真人|您是否是真人|사람인지 확인",
)
# In scripts and attributes. These load only on a challenge itself, unlike the vendors' scripts for ordinary pages.
CHALLENGE_MARKERS = (
    *("_cf_chl_opt", "/orchestrate/chl_page", "/orchestrate/managed", "cf-browser-verification"),  # Cloudflare
    "captcha-delivery.com",  # DataDome
    "px-captcha",  # HUMAN
    "_incapsula_resource?cwudnsai",  # Imperva
    "_incapsula_resource?swudnsai",
    "window.gokuprops",  # AWS WAF
    "sec-if-cpt-container",  # Akamai
    "sucuri_cloudproxy_js",
    "anubis_challenge",
    "/.well-known/ddos-guard/js-challenge",
    "/errors/validatecaptcha",  # Amazon
)
# These also guard ordinary forms.
CAPTCHA_WIDGETS = ("g-recaptcha", "h-captcha", "cf-turnstile", "smart-captcha", "geetest", "frc-captcha")

_SITE = r"(?:(?:this|the|our) )?(?:web ?)?(?:site|service|server|store|shop|wiki|forum)"
_NOW = r"(?:(?:currently|temporarily|briefly) )?"
_MAINTENANCE = r"(?:(?:some|scheduled|routine|planned) )*maintenance"
# Anywhere in the text: the site says that it is down now.
SITE_IS_DOWN = (
    rf"(?:{_SITE} is|we(?:'re| are)) {_NOW}"
    rf"(?:(?:down|offline|unavailable) (?:for|due to)|under(?:going)?) {_MAINTENANCE}",
    rf"{_SITE} is {_NOW}in maintenance mode|briefly unavailable for scheduled maintenance",
    r"(?:web)?s(?:e)?ite (?:befindet sich|ist) (?:\w+ )?im wartungsmodus",
    r"wegen wartungsarbeiten .{0,40}nicht (?:verfügbar|erreichbar)",
    r"site (?:web )?(?:est )?(?:actuellement |temporairement )?en (?:cours de )?maintenance",
    r"indisponible pour cause de maintenance",
    r"sitio (?:web )?(?:está |se encuentra )?(?:\w+ )?en mantenimiento|site (?:está )?em manutenção",
    r"sito (?:web )?(?:è )?(?:\w+ )?in manutenzione|(?:web)?site is (?:\w+ )?in onderhoud",
    r"на сайте (?:ведутся|проводятся) технические работы|сайт (?:\w+ ){0,2}на (?:техническом )?обслуживании",
    r"(?:ただいま|現在|サイトは)、?メンテナンス中|(?:网站|系统|網站|系統)(?:正在)?(?:维护|維護)中",
)
BACK_SOON = (
    r"be (?:right back|back (?:online |up )?(?:soon|shortly))|(?:check|come) back (?:soon|later|shortly|in a)",
    r"try again (?:later|shortly|in a)|bald wieder|in kürze wieder|später (?:noch einmal|erneut|wieder)",
    r"(?:bientôt de retour|de retour bientôt)|réessayer plus tard|volve(?:re)?mos pronto|más tarde|voltamos em breve",
    r"torneremo presto|più tardi|snel (?:weer )?terug|скоро верн|попробуйте позже|しばらくお待ち|请稍后",
)
MAINTENANCE_WORDS = (
    "maintenance|wartung|mantenimiento|manuten[çz]|onderhoud|технические работы|メンテナンス|维护|維護",
)
# A whole title or heading.
MAINTENANCE_HEADLINES = (
    rf"(?:{_SITE} (?:is )?|we(?:'re| are) )?{_NOW}(?:(?:down|offline|closed) for |under(?:going)? |in )?{_MAINTENANCE}",
    rf"maintenance (?:mode|in progress)|(?:{_SITE} )?(?:is )?{_NOW}(?:unavailable|offline)",
    r"(?:we(?:'ll| will) )?be (?:right back|back (?:soon|shortly))|back soon|briefly unavailable for .*",
    r"wartung(?:sarbeiten|smodus)?|wir sind (?:bald|gleich) (?:wieder da|zurück)|(?:site )?en maintenance",
    r"maintenance en cours|(?:sitio )?(?:en )?mantenimiento|(?:site )?(?:em )?manutenção",
    r"(?:sito )?(?:in )?manutenzione",
    r"(?:in )?onderhoud|технические работы",
    r"(?:ただいま)?メンテナンス中(?:です)?|(?:网站|系统|網站|系統)?(?:维护|維護)中?",
)

# Anywhere in the text: an application says that it has failed.
APPLICATION_ERRORS = (
    r"something(?:'s| has)? (?:went|gone) wrong|(?:error|exception|problem) (?:has )?occurred",
    r"try again|^(?:oops|error)\b",
    r"(?:application|unexpected|internal|server|network|unknown) error|error (?:while )?(?:loading|fetching)",
    r"(?:failed|unable|could ?n[o']t|can ?n?[o']t) (?:to |be )?(?:load|fetch|connect|display|reach)",
    r"(?:service|temporarily|currently) unavailable|\b(?:type|reference|syntax|chunkload)error\b",
    r"fehler (?:ist )?aufgetreten|schief ?(?:gelaufen|gegangen)|nicht geladen werden|erneut versuchen|versuchen sie es",
    r"erreur (?:s'est produite|est survenue)|impossible de charger|réessayer",
    r"algo (?:salió|ha salido|ha ido|deu|correu) (?:mal|errado)|(?:producido|ocurrido|ocurrió|ocorreu) u[nm] erro",
    r"no se (?:pudo|ha podido) cargar|si è verificato un errore|andato storto|er is (?:iets misgegaan|een fout)",
    r"wystąpił błąd|poszło nie tak|произошла ошибка|пошло не так|не удалось загрузить",
    r"エラーが発生|問題が発生|読み込みに失敗|出错了|发生错误|加载失败|오류가 발생",
)

# A whole title or heading.
LOGIN_HEADLINES = (
    r"(?:please |(?:user|member|customer|account|staff) )?(?:log|sign)[ -]?[io]n(?: required| page)?",
    r"(?:please )?(?:log|sign) ?in to (?:continue|(?:your|my) account|view .*|[\w.-]+)",
    r"(?:authentication|authori[sz]ation) required|session (?:has )?expired|members only",
    r"(?:bitte )?(?:anmelden|einloggen)|anmeldung(?: erforderlich)?|connexion|se connecter|identifiez-vous",
    r"inici(?:ar|o de|a) sesión|acceder|acced[ai]|entrar|iniciar sessão|inloggen|aanmelden|logga in|log ind|logg inn",
    r"zaloguj(?: się)?|logowanie|přihlášení|kirjaudu(?: sisään)?|giriş(?: yap)?|вход|войти|авторизация",
    r"ログイン|サインイン|(?:用户)?登录|登入|로그인|تسجيل الدخول",
)
