"""For each component handler, the commands that show its component, and expected reply text.

The GM types each line, which may end with `|` and the faces to roll. The test uses the handler's
newest component: the first in its message, and a select menu's first option. A modal's entry
ends with its fields' values. If the reply is a modal, the expected text is in its title.
"""

CREATE_CAD = (
    "/character new name:Cad system:torg values:DEX 10, STR 9, dodge +2 favored, possibilities 3"
)
CREATE_KOR = (
    "/character new name:Kor system:torg values:DEX 5, STR 5, TOU 5, SPI 9, possibilities 3"
)
DEAL_COMMANDS = [
    CREATE_KOR,
    CREATE_CAD,
    "/deck new name:Poker",
    "/deck deal name:Poker count:2 who:Cad",
]
GIVE_COMMANDS = [*DEAL_COMMANDS, "/deck hand character:Cad", "pick Give"]
CARD_ROLL_COMMANDS = [
    CREATE_CAD,
    "/deck new name:Drama file:{files}/drama.csv",
    "/deck deal name:Drama count:1 who:Cad | 4",
    "/torg roll skill:dodge | 5",
]
ATTACK = "/torg attack with:unarmed character:Cad target:"
ROUND = [CREATE_CAD, "/torg round | 1"]
CHALLENGE = [*ROUND, "/torg challenge name:Leap steps:dodge 5"]
ADD_NOTE = "/note text:Locker nine"
OPEN_NOTE = [ADD_NOTE, "/note", "pick Locker"]
GEMS = "/table add name:Gems rows:" + "jet;" * 21
IMPORT_HERO = [
    "/campaign set game:zenith",
    "/character import file:{files}/hero-5e.hdc",
    "press Confirm",
]

CONTROLS = {
    "post": (["/post"], "I wait", {"text": "I wait [[1d6]] hours."}),
    "post_edit_again": (["/post text:I wait."], "Edit your post"),
    "post_edit": (["/post text:I wait.", "press Edit post"], "I run", {"text": "I run."}),
    "post_roll": (["/post text:[[1d6]] and [[1d8]]"], "Roll 1"),
    "power_costs": (IMPORT_HERO, "power costs"),
    "power_costs_form": (
        [*IMPORT_HERO, "press Enter the power costs"],
        "Saved",
        {"costs": "Flight (5th edition): level 2, base 5"},
    ),
    "deck_hand": (DEAL_COMMANDS, "The cards of"),
    "deck_card": ([*DEAL_COMMANDS, "/deck hand character:Cad"], "plays a card"),
    "deck_give": (GIVE_COMMANDS, "gives"),
    "deck_keep": (GIVE_COMMANDS, "The cards of"),
    "favored": (
        ["/campaign set edition:eternity", CREATE_CAD, "/torg roll skill:dodge | 5"],
        "Favored",
    ),
    "cards_for_roll": (CARD_ROLL_COMMANDS, "Which card"),
    "card_on_roll": ([*CARD_ROLL_COMMANDS, "press Card"], "Played: Good Timing"),
    "attack_on": ([CREATE_KOR, CREATE_CAD, f"{ATTACK}?"], "Cad"),
    "blow": ([CREATE_KOR, CREATE_CAD, f"{ATTACK}Kor | 15"], "applied"),
    "apply_end_turn": (
        [
            "/character new name:Orc system:dnd5 npc:true values:AC 10, HP 15/15",
            "/character new name:Pip system:dnd5 values:STR 10",
            "/initiative start",
            "/initiative join dice:12 who:Pip",
            "press Begin",
            "/attack with:STR damage:3 target:Orc character:Pip | 15",
        ],
        "applied",
    ),
    "blow_pick": ([CREATE_KOR, CREATE_CAD, f"{ATTACK}Kor | 19", "press Soak"], "Kor"),
    "drama_round": (ROUND, "Round 2"),
    "approved_draw": ([*ROUND, "/torg roll skill:dodge dn:5 | 15"], "draws"),
    "challenge_try": (CHALLENGE, "step A"),
    "challenge_assist": (["/campaign set edition:eternity", *CHALLENGE], "Assisting"),
    "challenge_end": (CHALLENGE, "challenge has ended"),
    "scene_rest": (
        ["/character new name:Nova system:zenith values:REC 8, STUN 10/40", "/gm scene"],
        "STUN 10/40",
    ),
    "notes": ([*[ADD_NOTE] * 6, "/note"], "Locker nine"),
    "note_open": ([ADD_NOTE, "/note"], "Locker nine"),
    "note_edit_again": (OPEN_NOTE, "Edit the note"),
    "note_edit": ([*OPEN_NOTE, "press Edit"], "Locker ten", {"text": "Locker ten"}),
    "note_remove": (OPEN_NOTE, "Removed"),
    "recap_share": ([ADD_NOTE, "/log recap"], "Locker nine"),
    "redo_action": (["/gm scene", "/undo"], "Redid"),
    "import_confirm": (["/character import text:Imp, HP 4, STR 8"], "Imported Imp"),
    "rule": (["/rules"], "Dice notation"),
    "offered_roll": (
        [
            "/game import file:{files}/vessel.toml",
            "/character new name:Argo system:vessel values:hull 5/5",
            "/mark hull -5",
        ],
        "Argo",
    ),
    "game_list": (["/game list"], "games"),
    "game_press": (["/roll cthulhu7 50 | 9 1"], "then Push"),
    "game_die": (["/roll vampire5 2 hunger 0 | 7 7", "press Willpower:"], "Rerolling"),
    "table_reroll": ([GEMS, "/table roll name:Gems"], "jet"),
    "table_page": ([GEMS, "/table show name:Gems"], "21"),
    "table_list": (
        [*(f"/table add name:T{n} rows:a" for n in range(21)), "/table show"],
        "21 tables",
    ),
}
