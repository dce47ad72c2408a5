"""All the English that the practice model knows. None of it belongs to one subject, arithmetic aside."""


def listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


ARTICLES = listed("a an the my our")
PREPOSITIONS = listed("about after at before between by for from in into near of on to under with")
PARTICLES = listed("in out on up")  # of a verb: "clock in"
POINTERS = listed("it its that this those these them they their there he his she her him same")
CHOOSING = listed("this that which last next other another new same")  # before "one"
SUBJECTS = listed("i you we he she they who that will can could should would please don't")
FILLERS = (ARTICLES | PREPOSITIONS | POINTERS | SUBJECTS) | listed(
    """and or but also then as if so than too very just only not no yes all any some each every
    both other another me mine us your am is are was were be been being do does did has have
    had shall may might must what whats which whom whose when where why how
    much many pls hi hey ok okay now right up out like want need let here again
    can't isn't doesn't won't still really over per via within using given called named titled saying says
    mentioning containing regarding
    least past around based following through during across while because since until well whether against
    along among without anything something someone anyone everyone everything else ever already instead
    respectively together however lastly finally currently such never maybe quite yet soon somebody anybody
    everybody nobody nothing oh hmm sorry alright anyway actually u w wat plz frm abt rn whos whens wheres hows"""
)
SMALL_WORDS = {
    "'of'": {"of"},
    "an article": ARTICLES,
    "a preposition": PREPOSITIONS,
    "a subject": SUBJECTS,
    "a pointer": POINTERS,
    "'and'": {"and", "or"},
    "'is'": listed("am is are was were be been"),
}
PADDING = PREPOSITIONS | listed(
    """a an the this that my me some is are and or then as please pls - up
    called named mention mentions mentioning containing"""
)
INSIDE_NAMES = listed("of the de la le da du van von in a to for - &")
LABELS = listed("word string text phrase sentence term name")  # "the word banana"
JOINTS = ARTICLES | listed(", and or also then for some another")  # between the items of a list
AGAIN = listed("also then another same again second third other next finally lastly instead now both repeat")
EVERY = listed("both each all")
SINGLING = listed("only first second last latter one him her his")
BREAKS = listed(", ; . ? ! and or then but while") | {"\n"}
POLITE = listed("can could would will you please pls now just also so actually i want need like to let")
DENIALS = listed("no not without don't won't can't never exclude excluding except off disable false non less")

# Words that ask for something without saying what are never values, and like vague words are weak evidence.
ASKING = """get got find look lookup check show tell give fetch retrieve calculate compute know see use make
    provide determine current latest information info detail exactly"""
VAGUE = "specific specified data tool thing stuff function result value number one two new work"
# Verbs of tools that change something.
ACTING = """add apply book build buy cancel change clear close create delete generate log make mark move open pay
    play post put record remove reserve reset run save send set start stop submit turn update write"""
# Verbs of tools that change nothing.
READING = """analyze analyse classify compare convert count define describe detect estimate evaluate explain
    forecast identify list locate measure predict query read recommend search solve suggest summarize
    test track translate view"""
# Words that any question may hold. They are seldom values, and seldom show that another tool is wanted.
COMMON = """add allow ask assume become begin bring buy call choose come compare consider contain create decide
    doing eat end enter estimate expect feel go going happen hear help hold identify include involve keep leave
    list live locate mean measure meet mention move offer pay perform pick plan prefer pull put reach receive relate
    remain repeat require return run say seem sell send serve set sit speak spend stand start stay suggest suppose
    take talk think try turn wait wish wonder write
    first second third next last best most more main good different certain available possible total whole usual
    way kind type name amount people today back down off away ago worth interested cause grow earn publish
    accept achieve act affect agree appear apply arrive attend avoid base belong born break carry catch cover
    depend describe discuss drop enjoy exist fail fall fill finish fit follow forget gain gather handle imagine
    improve increase decrease join learn lose manage need obtain occur originate owe own pass prepare produce
    raise reduce refer regard represent rise share suit support teach understand visit wear win
    able similar suitable multiple several various exact approximate approximately roughly overall general typical
    particular entire actual additional extra few less fewer longer shorter higher lower larger smaller bigger greater
    biggest largest above below behind beyond inside outside throughout towards upon onto versus twice once often
    always usually later earlier ahead enough almost even though although unless whereas plus having
    left saw hello thank quick question"""
SYNONYMS = """delete remove erase rid|stop pause end|start begin|close shut|change update edit adjust|finish complete
    |add save record log put enter|create generate|book reserve|search find|list show|send mail|convert turn
    |price cost fee worth charge|average avg mean|probability chance odds likelihood|estimate predict forecast
    |height high tall|width wide|length long|depth deep|weight weigh mass|age old|distance far away
    |speed velocity fast|duration period|initial starting original|final ending target
    |minute min|maximum max|temperature temp|message msg|define definition meaning|nearby nearest closest
    |male man men|female woman women"""
OPPOSITES = "on off|in out|up down|add off|start stop|start end|open close|buy sell|play stop"
IRREGULAR = """took take|taken take|gave give|made make|went go|gone go|came come|said say|told tell|brought bring
    |bought buy|sold sell|paid pay|kept keep|met meet|ran run|wrote write|written write|held hold|found find
    |sent send|spent spend|built build|won win|ate eat|drank drink|drunk drink|slept sleep|children child
    |percentage percent"""
# Other ways to say a word.
IDIOMS = {
    "price": r"\bhow much (is|are)\b",
    "count": r"\bhow many\b",
    "square": r"\bsquared\b",
    "search": r"^look (up|for)\b",
}
# What a word says about the value after it.
ROLES = {
    "from": "source origin start departure initial old min lower",
    "between": "source origin start min lower",
    "since": "start min earliest",
    "to": "target destination end final new max upper recipient arrival language",
    "into": "target destination language",
    "in": "location city country region place language",
    "at": "location place time rate",
    "near": "location city",
    "by": "author artist denominator divisor",
    "about": "topic subject query",
    "called": "name title label",
    "named": "name title label",
    "titled": "name title label",
    "under": "max budget",
    "within": "max radius distance",
    "below": "max budget",
    "over": "min",
    "above": "min",
    "until": "end max latest",
    "before": "end max latest",
    "after": "start min earliest",
    "using": "method mode algorithm",
    "via": "method mode channel",
    "as": "format type role",
    "on": "platform date day",
    "without": "exclude avoid",
    "least": "min",
    "top": "limit count",
    "first": "limit count",
    "last": "limit count",
}
ARITHMETIC = {
    "add": "+ plus sum total",
    "subtract": "- − minus difference",
    "multiply": "* × x times product",
    "divide": "/ ÷ over quotient",
    "power": "^ ** squared cubed exponent",
}
OPERATORS = {word: name for name, words in ARITHMETIC.items() for word in words.split()}
DAY = 86_400
# The units of each quantity, and their sizes. Those of size 0 have no one size, or no common zero.
UNITS: dict[str, dict[str, float]] = {
    "time": {"ms millisecond": 0.001, "sec second": 1, "min minute": 60, "hr hour": 3600}
    | {"day night": DAY, "week": 7 * DAY},
    "calendar time": {"month": 1, "year": 12},
    "length": {"mm millimet": 0.001, "cm centimet": 0.01, "m met": 1, "km kilomet": 1000}
    | {"inch": 0.0254, "foot feet ft": 0.3048, "yard": 0.9144, "mile": 1609.344},
    "mass": {"mg milligram": 0.001, "g gram": 1, "kg kilo kilogram": 1000, "lb pound": 453.59237}
    | {"oz ounce": 0, "ton tonne": 0},
    "volume": {"ml millilit": 0.001, "l lit": 1, "gallon": 0, "cup": 0},
    "degrees": {"celsiu °c": 0, "fahrenheit °f": 0},
    "money": {"money dollar currency": 0},
    "share": {"% percent percentage": 0},
}
PREFIXES = {
    ("n", "nano"): 1e-9,
    ("µμu", "micro"): 1e-6,
    ("m", "milli"): 1e-3,
    ("k", "kilo"): 1e3,
    ("M", "mega"): 1e6,
    ("G", "giga"): 1e9,
}
# What an argument's name says about its quantity.
QUANTITIES = {
    "time": "duration period time age term",
    "length": "length height width depth distance radius diameter",
    "mass": "mass weight",
    "money": "price cost budget income payment",
}

# How a passage may open.
ENQUIRY = r"(has|have|is|are|was|did|does|where|when|what|which|who|how|look|check|show|find)\b"
WHETHER = r"(when )?(has|have (i|we|you|they)|is|are|am|was|were|did|do (i|we)|should)\b(?! it (possible|ok))"
HOW_TO = r"how (do|does|can|should|to)\b|what should"
WHY = r"(why|what (makes|causes))\b"
REMARK = r"(i|my|you|the|that|this|it|thanks?)\b(?! (want|need|would|like to)|'d)[^.?!]*[.!]*$"
SMALL_TALK = "|".join(
    [
        r"(how (do|does|can|should|to)|explain|should|can i(?! see| get| have)|do you|is it \w+ to|have an?)\b",
        r"what('s| is) (an?|your)\b|what are (?!the|my)|what does .* (mean|stand for)",
        r".*\b(differ from|difference between|same (thing )?as|\w+er than)\b",
        r".*\b(good|bad|great|better|best|worst|favou?rite|love|hate|think)\b",
        WHY,
        REMARK,
    ]
)
# A clause that asks for no tool of its own.
SCENE = "|".join(
    [
        r"(an?|my|there (is|are)|(i|we) (have|had|am|was|bought))\b.*\.$",
        r"(if|don't|do not|(his|her|their|its|my|the) (\w+ ){1,2}is|there (is|are))\b",
    ]
)
