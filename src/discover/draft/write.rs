//! Writes a draft as a TOML manifest.

use toml_edit::{ArrayOfTables, DocumentMut, InlineTable, Item, Table, Value};

use super::super::encoding::{EnPassant, Encoding, Holds, Side};
use super::super::generator::{Length, Point, Promotions, Skip, Source};
use super::super::layout::{Board, PieceList};
use super::super::memory::Variable;
use super::spell::{budget, digits, expression, keys, list, number, numbers, plus, squares};
use super::{
    Boot, Draft, KingCache, ListDraft, PlayDraft, PlayedList, ProbeDraft, Search, StartUp,
};
use crate::chess::{Color, Role, Square, Wing};
use crate::image::Address;

/// The budget for a move list, as a multiple of its mean cost in the timed positions.
const LIST_BUDGET_FACTOR: u64 = 100;
/// The default budget of a routine, in cycles.
const USUAL_BUDGET: u64 = 10_000_000;
/// The cycle budget for a search. It is large, as the user's keys may choose a slow level.
const SEARCH_BUDGET: u64 = 100_000_000_000;

fn set(table: &mut Table, key: &str, value: impl Into<Value>) {
    table.insert(key, Item::Value(value.into()));
}

fn inline<const N: usize>(entries: [(&str, Value); N]) -> InlineTable {
    InlineTable::from_iter(entries)
}

impl Draft<'_> {
    /// The draft as a manifest, without the keys that name the program and its machine.
    pub fn document(&self) -> DocumentMut {
        let mut root = Table::new();
        let numbering = self.layout.numbering;
        match self.fixed_side() {
            None => set(&mut root, "squares", squares(numbering)),
            Some(mover) => {
                let map =
                    |side| squares(if side == mover { numbering } else { numbering.flip_rank() });
                set(
                    &mut root,
                    "squares",
                    inline([("white", map(Color::White)), ("black", map(Color::Black))]),
                );
            }
        }
        let boards = ArrayOfTables::from_iter(self.layout.boards.iter().map(|it| self.board(it)));
        let slots = ArrayOfTables::from_iter(self.layout.lists.iter().map(|it| self.slots(it)));
        root.extend(
            [("board", boards), ("slots", slots)].into_iter().filter(|(_, it)| !it.is_empty()),
        );
        let rules = self.profile.to_toml();
        if !rules.is_empty() {
            root.insert("rules", rules.into_table().into());
        }
        if let Some(play) = &self.play {
            root.insert("play", self.play_table(play).into());
        }
        if let Some(probe) = &self.probe {
            self.add_probe(probe, &mut root);
        }
        root.into()
    }

    /// The one colour that the program can move, if the other colour's positions are flipped for
    /// it.
    fn fixed_side(&self) -> Option<Color> {
        if let Side::Always(color) = self.probe.as_ref()?.encoding.side {
            Some(color)
        } else {
            None
        }
    }

    /// The manifest key for this colour's pieces: `white` and `black`, or `mover` and `opponent`.
    fn owner(&self, color: Color) -> &'static str {
        match self.fixed_side() {
            Some(mover) => ["opponent", "mover"][usize::from(color == mover)],
            None => ["white", "black"][color.index()],
        }
    }

    fn board(&self, board: &Board) -> Table {
        let mut table = Table::new();
        set(&mut table, "at", expression(self.data(board.at)));
        for color in Color::ALL {
            set(&mut table, self.owner(color), numbers(&board.codes[color.index()]));
        }
        set(&mut table, "empty", numbers(&board.empty));
        // Always write the cell width, or the manifest would take it from the array's C type.
        set(&mut table, "width", number(board.width));
        let optional = [
            ("stride", board.stride, board.width),
            ("moved", board.moved, 0),
            ("unmoved", board.unmoved, 0),
            ("ignore", board.ignored, 0),
        ];
        for (key, value, _) in optional.into_iter().filter(|(_, value, usual)| value != usual) {
            set(&mut table, key, number(value));
        }
        if board.marked.len() < Role::ALL.len() {
            set(&mut table, "marked", letters(board.marked.iter().copied().map(Some)));
        }
        table
    }

    fn slots(&self, slots: &PieceList) -> Table {
        let mut table = Table::new();
        set(&mut table, "at", expression(self.data(slots.at)));
        set(&mut table, "side", self.owner(slots.color));
        set(&mut table, "pieces", letters(slots.takes.iter().copied()));
        set(&mut table, "absent", numbers(&slots.absent));
        set(&mut table, "width", number(slots.width));
        if slots.stride > slots.width {
            set(&mut table, "stride", number(slots.stride));
        }
        let array = |at, stride| {
            inline([
                ("at", expression(self.data(at))),
                ("width", number(1)),
                ("stride", number(stride)),
            ])
        };
        if let Some(board) = slots.board {
            let mut keys = array(board.at, board.stride);
            keys.extend([
                ("first", number(board.first.into())),
                ("step", i64::from(board.step).into()),
                ("empty", number(board.empty.into())),
            ]);
            keys.extend((board.kept != 0).then(|| ("keep", number(board.kept.into()))));
            set(&mut table, "board", keys);
        }
        if let Some(kinds) = &slots.kinds {
            let mut keys = array(kinds.at, kinds.stride);
            keys.insert("codes", numbers(&kinds.codes));
            keys.extend(kinds.absent.map(|code| ("absent", number(code))));
            set(&mut table, "kinds", keys);
        }
        if let Some((variable, offset)) = slots.count {
            set(
                &mut table,
                "count",
                inline([
                    ("in", self.variable(variable).into()),
                    ("offset", i64::from(offset).into()),
                ]),
            );
        } else if let [Some(short), Some(long)] = Wing::ALL.map(|wing| slots.rook_slot(wing)) {
            set(
                &mut table,
                "castling-rooks",
                inline([("K", number(short as u32)), ("Q", number(long as u32))]),
            );
        }
        table
    }

    fn play_table(&self, play: &PlayDraft) -> Table {
        let (mut table, spelling, habits) = (Table::new(), &play.spelling, &play.habits);
        set(&mut table, "keys", keys(&play.keys));
        set(&mut table, "user", self.owner(habits.user));
        if let Some(first) = &play.first {
            let entries = [("move", first.mv.to_string().into()), ("keys", keys(&first.keys))];
            set(&mut table, "first", inline(entries));
        }
        if !play.settle.is_empty() {
            set(&mut table, "settle", keys(&play.settle));
        }
        set(&mut table, "move", keys(&spelling.plain));
        for (key, alphabet, usual) in
            [("files", spelling.files, b"abcdefgh"), ("ranks", spelling.ranks, b"12345678")]
        {
            if alphabet != *usual {
                set(&mut table, key, keys(&alphabet));
            }
        }
        if let Some(cursor) = spelling.cursor {
            let [left, right, down, up] = cursor.arrows.map(keys);
            let entries = [
                ("home", cursor.home.to_string().into()),
                ("stays", cursor.stays.into()),
                ("left", left),
                ("right", right),
                ("down", down),
                ("up", up),
            ];
            set(&mut table, "cursor", inline(entries));
        }
        if let Some((template, pieces)) = &spelling.promotion {
            set(&mut table, "promotion", keys(template));
            set(&mut table, "pieces", keys(pieces));
        }
        if let Some([short, long]) = &spelling.castling {
            set(&mut table, "castling", inline([("K", keys(short)), ("Q", keys(long))]));
        }
        set(&mut table, "opening", list(play.opening.iter().map(ToString::to_string)));
        for (key, point) in [("turn", play.turn), ("accepted", play.accepted)] {
            point.into_iter().for_each(|point| set(&mut table, key, self.moment(point)));
        }
        let kings = play.kings.iter().map(|cache| self.king_step(cache));
        let copies = play.copies.iter().flat_map(|&shift| self.copy_steps(shift));
        let setup = Vec::from_iter(kings.chain(copies));
        if !setup.is_empty() {
            set(&mut table, "setup", list(setup));
        }
        play.budget.into_iter().for_each(|cycles| set(&mut table, "budget", budget(cycles)));
        let flags = [
            ("answers", habits.answers, true),
            ("tests-moves", habits.tests_moves, true),
            ("ends-games", habits.ends_games, true),
            ("resigns", habits.resigns, false),
            ("writes", habits.takes_positions, true),
            ("turns-board", play.turns_board, false),
        ];
        for (key, value, _) in flags.into_iter().filter(|(_, value, usual)| value != usual) {
            set(&mut table, key, value);
        }
        set(&mut table, "typed", habits.typed.to_toml());
        if habits.answers {
            set(&mut table, "replies", habits.replies.to_toml());
        }
        for color in Color::ALL {
            let Some(PlayedList { moves, is_in_search, later_tests }) = &play.lists[color.index()]
            else {
                continue;
            };
            let mut reader = Table::new();
            set(&mut reader, "entry", self.moment(moves.entry));
            if *is_in_search {
                set(&mut reader, "in-search", true);
            }
            if !later_tests.is_empty() {
                set(&mut reader, "tested-later", list(later_tests.iter().map(|test| test.key())));
            }
            self.add_list(moves, "run", &mut reader);
            table.insert(self.owner(color), reader.into());
        }
        table
    }

    /// The steps that copy the first board's cells `shift` bytes further on, a row at a time. What
    /// lies between the rows is left alone.
    fn copy_steps(&self, shift: i32) -> Vec<String> {
        let board = &self.layout.boards[0];
        let mut cells =
            Vec::from_iter(Square::all().map(|at| board.cell(self.layout.numbering.number(at))));
        cells.sort_unstable();
        let step = |row: &[u32]| {
            let (to, from) = (self.data(row[0].wrapping_add_signed(shift)), self.data(row[0]));
            format!("copy {to}, {from}, {}", row[row.len() - 1] + board.width - row[0])
        };
        cells.chunk_by(|a, b| a + board.stride == *b).map(step).collect()
    }

    /// The step that tells the program where a king is.
    fn king_step(&self, cache: &KingCache) -> String {
        let (king, numbering) =
            (format!("position.{}_king", self.owner(cache.color)), self.layout.numbering);
        let times = |factor: i32, fact: String| {
            if factor == 1 { fact } else { format!("{factor} * {fact}") }
        };
        let scale = cache.file / numbering.file;
        let value = if scale != 0
            && [cache.file, cache.rank] == [numbering.file, numbering.rank].map(|it| it * scale)
        {
            plus(&times(scale, king), (cache.base - scale * numbering.a1).into())
        } else {
            let terms = [(cache.file, "file"), (cache.rank, "rank")]
                .into_iter()
                .filter(|(factor, _)| *factor != 0);
            let terms =
                Vec::from_iter(terms.map(|(factor, axis)| times(factor, format!("{king}_{axis}"))));
            plus(&terms.join(" + "), cache.base.into())
        };
        format!("{} = {value}", self.variable(cache.variable))
    }

    fn hook(&self, at: Address, condition: Option<String>, steps: Value) -> InlineTable {
        let mut hook = inline([("at", expression(self.code(at)))]);
        hook.extend(condition.map(|condition| ("if", condition)));
        hook.insert("steps", steps);
        hook
    }

    fn stop_hook(&self, Point { at, sp }: Point, more: &str) -> InlineTable {
        self.hook(at, Some(format!("sp == {}{more}", digits(sp))), "stop".into())
    }

    fn skip_hook(&self, Skip { at, ceiling, results }: &Skip) -> InlineTable {
        let steps =
            results.iter().map(|&change| self.assignment(change)).chain(["return".to_owned()]);
        self.hook(*at, ceiling.map(|sp| format!("sp <= {}", digits(sp))), steps.collect())
    }

    /// Adds the keys of `[moves]`.
    fn add_list(&self, moves: &ListDraft, step: &str, table: &mut Table) {
        let (reading, mut hooks) = (moves.reading, Vec::new());
        set(table, "steps", step);
        match reading.source {
            Source::Hook { at, floor } => {
                let depth = (floor > 0).then(|| format!("sp >= {}", digits(floor)));
                hooks.push(self.hook(at, depth, "emit".into()));
            }
            Source::List { at, size, length } => {
                let mut first = self.data(at);
                let end = match length {
                    Length::Stacked { variable, zero, unit } => {
                        let top = self.variable(variable);
                        set(table, "steps", list([format!("move.base = {top}"), step.to_owned()]));
                        let base =
                            if unit == size { "move.base" } else { &format!("{size} * move.base") };
                        first =
                            plus(base, i64::from(at) - i64::from(zero) * i64::from(size / unit));
                        ("count", format!("({top} - move.base) / {unit}").into())
                    }
                    Length::Counted { variable, zero, unit } => {
                        let count = plus(&self.variable(variable), -i64::from(zero.cast_signed()));
                        (
                            "count",
                            if unit == 1 { count } else { format!("({count}) / {unit}") }.into(),
                        )
                    }
                    Length::Until(end) => {
                        ("until", format!("[list.entry] == {}", digits(end.into())).into())
                    }
                };
                set(
                    table,
                    "list",
                    inline([("at", expression(first)), ("size", number(size)), end]),
                );
            }
        }
        hooks.extend(reading.stop.map(|stop| self.stop_hook(stop, "")));
        hooks.extend(moves.skipped.iter().map(|skip| self.skip_hook(skip)));
        if !hooks.is_empty() {
            set(table, "hook", list(hooks));
        }
        set(table, "from", self.field(reading.from));
        set(table, "to", self.field(reading.to));
        if let Some(((operand, mask), Promotions { values, is_move_type })) =
            reading.promotion.zip(moves.promotions)
        {
            let mut value = self.operand(operand);
            if mask != 0xFF {
                value = format!("({value} & {mask:#04X})");
            }
            if is_move_type {
                let tests = values.map(|code| format!("{value} == {code}"));
                value = format!("{} ? {value} : 0", tests.join(" || "));
            }
            set(table, "promotion", value);
            set(table, "promotions", numbers(&values.map(u32::from)));
        }
        if moves.has_halves {
            set(table, "test", "move.legal = move.from != move.to");
        }
        // Ignore duplicate moves read at a hook, as a search may pass it twice with one move.
        if moves.repeats || moves.has_halves || matches!(reading.source, Source::Hook { .. }) {
            set(table, "repeats", true);
        }
        if LIST_BUDGET_FACTOR * moves.cost > USUAL_BUDGET {
            set(table, "budget", budget(LIST_BUDGET_FACTOR * moves.cost));
        }
    }

    fn add_probe(&self, probe: &ProbeDraft, root: &mut Table) {
        let (mut boot, entry) = (Table::new(), probe.list.entry);
        let mut step = "run".to_owned();
        match &probe.boot {
            Boot::Typed { keys: all, unread } => {
                set(
                    &mut boot,
                    "keys",
                    list(all.iter().filter(|it| !it.is_empty()).map(|it| keys(it))),
                );
                set(&mut boot, "steps", "run");
                set(
                    &mut boot,
                    "hook",
                    self.stop_hook(entry, &format!(" && console.unread == {unread}")),
                );
            }
            Boot::Called { start_up, routines, generator } => {
                let start = match *start_up {
                    StartUp::None => None,
                    StartUp::ToHalt => Some("run".to_owned()),
                    StartUp::Until(at) => Some(format!("run until {}", self.routine(at))),
                };
                let call = |&routine: &u32| format!("call {}", self.routine(routine));
                set(&mut boot, "steps", list(start.into_iter().chain(routines.iter().map(call))));
                match generator {
                    Some(generator) => step = call(generator),
                    None => set(&mut boot, "hook", self.stop_hook(entry, "")),
                }
            }
        }
        set(&mut boot, "budget", budget(2 * probe.boot_cycles));
        root.insert("boot", boot.into());
        self.add_encoding(&probe.encoding, root);
        let mut moves = Table::new();
        self.add_list(&probe.list, &step, &mut moves);
        root.insert("moves", moves.into());
        root.extend(probe.search.as_ref().map(|search| ("search", self.search(search))));
    }

    /// The `position.` expression for `color`, allowing for flipped positions. `names` are the
    /// variable's names for White and Black.
    fn fact(&self, color: Color, names: [&str; 2]) -> String {
        let [own, other] = [color, !color].map(|color| names[color.index()]);
        match self.fixed_side() {
            Some(mover) => {
                format!("(position.side == {} ? position.{own} : position.{other})", mover.index())
            }
            None => format!("position.{own}"),
        }
    }

    fn by_side(&self, &(variable, [white, black]): &(Variable, [u32; 2])) -> String {
        format!(
            "{} = position.side ? {} : {}",
            self.variable(variable),
            digits(black),
            digits(white)
        )
    }

    /// Adds `[state]` and `[setup]`.
    fn add_encoding(&self, encoding: &Encoding, root: &mut Table) {
        let (mut state, mut setup) = (Table::new(), Vec::new());
        if let Side::Kept(variables) = &encoding.side
            && let Some((&(first, [white, black]), others)) = variables.split_first()
        {
            let place = self.variable(first).into();
            set(
                &mut state,
                "side",
                inline([("in", place), ("white", number(white)), ("black", number(black))]),
            );
            setup.extend(others.iter().map(|it| self.by_side(it)));
        }
        for &(color, cache) in &encoding.kings {
            let movers =
                || "(position.side ? position.black_king : position.white_king)".to_owned();
            let square =
                color.map_or_else(movers, |it| self.fact(it, ["white_king", "black_king"]));
            setup.push(format!(
                "{} = {}",
                self.variable(cache.variable),
                plus(&square, cache.offset.into())
            ));
        }
        for right in &encoding.rights {
            let (name, bits) = (format!("[{}]", self.data(right.at)), digits(right.bits));
            let letters = |wing| if wing == Wing::King { ["K", "k"] } else { ["Q", "q"] };
            let lost = Vec::from_iter(
                right.wings().map(|wing| format!("!{}", self.fact(right.color, letters(wing)))),
            );
            let change = if right.held & right.bits == 0 {
                format!("| {bits}")
            } else {
                format!("& ~{bits}")
            };
            setup.push(format!("{name} = {name} {change} if {}", lost.join(" && ")));
        }
        if let Some(EnPassant { cache, holds, none }) = encoding.en_passant {
            let holds = match holds {
                Holds::Target => "target",
                Holds::Victim => "victim",
                Holds::File => "file",
            };
            let mut keys = inline([
                ("in", self.variable(cache.variable).into()),
                ("holds", holds.into()),
                ("none", number(none)),
            ]);
            keys.extend((cache.offset != 0).then(|| ("offset", number(cache.offset))));
            set(&mut state, "en-passant", keys);
        }
        if !state.is_empty() {
            root.insert("state", state.into());
        }
        if !setup.is_empty() {
            root.insert("setup", Table::from_iter([("steps", list(setup))]).into());
        }
    }

    fn search(&self, Search { changes, side, start, .. }: &Search) -> Table {
        let changes = changes.iter().map(|&change| self.assignment(change));
        let side = side.iter().map(|it| self.by_side(it));
        let steps =
            changes.chain(side).chain([format!("jump {}", self.routine(*start)), "run".to_owned()]);
        Table::from_iter([
            ("steps", list(steps)),
            ("best", "board".into()),
            ("budget", budget(SEARCH_BUDGET)),
        ])
    }
}

/// Spells each role as its capital letter, and `None` (any role) as `*`.
fn letters(roles: impl Iterator<Item = Option<Role>>) -> String {
    roles.map(|role| role.map_or('*', |role| role.letter().to_ascii_uppercase())).collect()
}
