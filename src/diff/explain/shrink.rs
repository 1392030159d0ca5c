//! Making a failure's case as small and as plain as it can be.
//!
//! Each edit is kept only if the same failure comes back. Besides taking things away, the edits
//! try the plainest rule that could be at fault: a king's step in place of castling through check,
//! a capture in place of en passant. So a case that still castles at the end is about castling.

use super::lab::{Lab, Question};
use super::obstacle::{Attack, Exposure, MoveKind, Obstacle};
use super::signature::Class;
use super::sketch::Sketch;
use crate::chess::{Bitboard, Color, Move, Position, Role, Setup, Square, attacks};
use crate::diff::probe::{Case, Failure, Symptom, Wrong};
use crate::positions;

/// The smallest failure found that is like `failure`.
pub fn shrink(lab: &mut Lab<'_>, failure: Failure) -> Failure {
    lab.allows_unsound = !positions::is_sound(&failure.case.root);
    let mut shrinker = Shrinker { lab, best: failure };
    shrinker.drop_plies();
    loop {
        while shrinker.drop_men() | shrinker.drop_plies() {}
        if !(shrinker.plain_attack() || shrinker.simplify()) {
            shrinker.tidy();
            return shrinker.best;
        }
    }
}

struct Shrinker<'l, 'a> {
    lab: &'l mut Lab<'a>,
    best: Failure,
}

impl Shrinker<'_, '_> {
    fn sketch(&self) -> Sketch {
        Sketch::from(&Question::from(&self.best, self.lab.rules()))
    }

    fn adopt(&mut self, question: Option<Question>) -> bool {
        let Some(failure) = question.and_then(|question| self.lab.reproduce(&question)) else {
            return false;
        };
        self.lab.allows_unsound &= !positions::is_sound(&failure.case.root);
        self.best = failure;
        true
    }

    fn try_sketch(&mut self, sketch: &Sketch) -> bool {
        self.adopt(sketch.question(self.lab))
    }

    /// Starts as late in the line as the failure allows, and if it can, leaves out the siblings.
    fn drop_plies(&mut self) -> bool {
        let Failure { case, line, symptom } = self.best.clone();
        let class = Class::of(&self.best, self.lab.rules());
        let below = if let Symptom::Count { depth, .. } = symptom { depth } else { 1 };
        let size = |case: &Case| (case.depth, case.path.len());
        let mut roots = vec![case.root];
        roots.extend(line.iter().scan(case.root, |position, &mv| {
            *position = position.after(mv);
            Some(*position)
        }));
        let starts = || roots.iter().enumerate().rev().filter(|(_, root)| root.is_valid());
        let replayed = starts().map(|(played, &root)| {
            (Case { root, path: line[played..].to_vec(), depth: below }, symptom.mv())
        });
        let walked = (1..case.plies())
            .flat_map(|depth| starts().map(move |(_, &root)| (Case::new(root, depth), None)));
        let mut smaller = replayed.chain(walked).filter(|(other, _)| size(other) < size(&case));
        smaller.any(|(case, mv)| self.adopt(Some(Question { case, class: class.clone(), mv })))
    }

    /// Takes men away: all the bystanders at once, then ever fewer at a time.
    fn drop_men(&mut self) -> bool {
        let before = self.best.men();
        let bystanders = self.removable() & !self.involved();
        if bystanders.len() > 1 {
            self.try_without(bystanders);
        }
        let mut at_once = self.removable().len();
        while at_once > 0 {
            at_once = if at_once > 4 { at_once / 2 } else { 1 };
            let men: Vec<Square> = self.removable().collect();
            for squares in men.chunks(at_once) {
                self.try_without(squares.iter().copied().collect::<Bitboard>() & self.removable());
            }
            at_once -= usize::from(at_once == 1);
        }
        self.best.men() < before
    }

    fn removable(&self) -> Bitboard {
        let root = &self.best.case.root;
        root.occupied() & !root.by_role(Role::King)
    }

    /// The squares of the men that plainly take part.
    fn involved(&self) -> Bitboard {
        let (scene, sketch) = (self.best.scene(), self.sketch());
        let mut squares = sketch.travelled();
        if let Some(mv) = sketch.mv {
            let attacker = Attack::against(&scene, mv).map(|attack| attack.attacker);
            let rook = scene.castling_wing(mv).map(|wing| wing.squares(scene.side()).rook_from);
            let victim = scene.is_en_passant(mv).then(|| mv.to.on_rank_of(mv.from));
            squares |= attacker.into_iter().chain(rook).chain(victim).collect();
        }
        squares
    }

    /// Tries without some men. If one of them shields a king, that king may step aside.
    fn try_without(&mut self, squares: Bitboard) -> bool {
        let sketch = self.sketch().without(squares);
        let kings = Color::ALL.map(|color| Bitboard::of(self.best.case.root.king(color)));
        let stepped_aside =
            || kings.iter().find_map(|&king| sketch.without(king).question(self.lab));
        let question = sketch.question(self.lab).or_else(stepped_aside);
        !squares.is_empty() && self.adopt(question)
    }

    /// If an enemy man's attack is seen wrongly, a plain step of the king shows that too.
    fn plain_attack(&mut self) -> bool {
        let (scene, sketch) = (self.best.scene(), self.sketch());
        let (Class::Move(wrong, obstacle), Some(mv), []) =
            (&sketch.class, sketch.mv, &sketch.path[..])
        else {
            return false;
        };
        let (us, after) = (scene.side(), scene.after(mv));
        let castling = scene.castling_wing(mv).map(|wing| wing.squares(us));
        let is_plain = mv.from == scene.king(us) && castling.is_none();
        let has_enemy = after.by_color(!us).len() > 1;
        let targets: Vec<Square> = match (wrong, obstacle) {
            (_, Some(Obstacle::Attack(exposure))) if *exposure != Exposure::Step => {
                Attack::against(&scene, mv).iter().map(|attack| attack.target).collect()
            }
            (Wrong::Missing, _) if has_enemy && !is_plain && sketch.depth == 1 => {
                let crossed =
                    castling.iter().flat_map(|squares| [squares.king_from, squares.rook_to]);
                crossed.chain([after.king(us)]).collect()
            }
            _ => return false,
        };
        let gone = castling.iter().map(|squares| squares.rook_to).chain([after.king(us)]);
        let mut board = Sketch { setup: after.setup(), ..sketch.clone() }.without(gone.collect());
        board.class = Class::Move(*wrong, obstacle.map(|_| Obstacle::Attack(Exposure::Step)));
        (board.setup.side, board.setup.en_passant) = (us, None);
        targets.into_iter().any(|target| self.step_onto(&board, target))
    }

    /// Has the king step onto `target` from several sides. All must fail, so that another fault
    /// that happens to lie on one of them is not taken for this one.
    fn step_onto(&mut self, board: &Sketch, target: Square) -> bool {
        let king = Role::King.of(board.setup.side);
        let step_from = |origin: Square| {
            let mut sketch = Sketch { mv: Some(Move::new(origin, target)), ..board.clone() };
            sketch.setup.board[origin.index()] = Some(king);
            let enemy_king = Bitboard::of(self.best.case.root.king(!king.color));
            let aside = || sketch.without(enemy_king & !Bitboard::of(origin)).question(self.lab);
            sketch.question(self.lab).or_else(aside)
        };
        let origins = attacks::king(target) & !board.occupied();
        let mut questions: Vec<Question> = origins.filter_map(step_from).collect();
        questions.sort_by_key(|question| question.case.root.in_check());
        questions.truncate(3);
        let mut questions = questions.into_iter();
        let first = questions.next();
        questions.all(|question| self.lab.reproduce(&question).is_some()) && self.adopt(first)
    }

    /// Takes the king out of a check that is beside the point, and puts an idle king in a corner.
    fn tidy(&mut self) {
        let (root, sketch) = (self.best.case.root, self.sketch());
        if root.in_check() {
            let mut steps =
                sketch.other_steps().into_iter().filter_map(|step| step.question(self.lab));
            let calm = steps.find(|question| !question.case.root.in_check());
            self.adopt(calm);
        }
        self.try_sketch(&self.sketch().without(Bitboard::of(root.king(!root.side()))));
    }

    /// Makes one thing plainer.
    fn simplify(&mut self) -> bool {
        let sketch = self.sketch();
        let plainer =
            plainer_state(&sketch).into_iter().chain(plainer_move(&sketch, &self.best.scene()));
        let weaker =
            self.best.case.root.by_role(Role::Queen).flat_map(|queen| {
                [Role::Rook, Role::Bishop].map(|role| sketch.with_role(queen, role))
            });
        let root = self.best.case.root;
        let out_of_check =
            root.in_check().then(|| sketch.without(Bitboard::of(root.king(root.side()))));
        let no_pawn = with_a_slider(&sketch, &self.best.scene());
        plainer
            .chain(no_pawn)
            .chain(weaker)
            .chain(out_of_check)
            .any(|sketch| self.try_sketch(&sketch))
    }
}

/// The sketch with one right fewer, no en passant square, or its counters reset.
fn plainer_state(sketch: &Sketch) -> Vec<Sketch> {
    let setup = sketch.setup;
    let mut setups = vec![setup; 3];
    setups[0].en_passant = None;
    (setups[1].halfmove_clock, setups[1].fullmove) = (0, 1);
    setups[2].fullmove = 1;
    for (color, wing) in setup.castling.iter() {
        setups.push(Setup { castling: setup.castling.without(color, wing), ..setup });
    }
    let changed = setups.into_iter().filter(|other| *other != setup);
    changed.map(|setup| Sketch { setup, ..sketch.clone() }).collect()
}

/// The sketch with an ordinary pawn move in place of a special one.
fn plainer_move(sketch: &Sketch, scene: &Position) -> Option<Sketch> {
    let mv = sketch.mv.filter(|_| sketch.path.is_empty())?;
    let ahead = |square: Square, ranks: i8| square.offset(0, ranks * scene.side().forward());
    let (plainer, from, to) = match MoveKind::of(scene, mv) {
        MoveKind::EnPassant if scene.is_en_passant(mv) => {
            (sketch.with_man_moved(mv.to.on_rank_of(mv.from), mv.to)?, mv.from, mv.to)
        }
        MoveKind::EnPassant => {
            // With no pawn to take, it may be any diagonal step onto an empty square.
            let (from, to) = (ahead(mv.from, -1)?, ahead(mv.to, -1)?);
            (sketch.without(scene.by_role(Role::King)).with_man_moved(mv.from, from)?, from, to)
        }
        MoveKind::DoubleStep => {
            let from = ahead(mv.from, 1)?;
            (sketch.with_man_moved(mv.from, from)?, from, mv.to)
        }
        MoveKind::Promotion => {
            // Far enough back that nothing about the move is like en passant.
            let (from, to) = (ahead(mv.from, -3)?, ahead(mv.to, -3)?);
            (sketch.with_man_moved(mv.from, from)?.with_man_moved(mv.to, to)?, from, to)
        }
        _ => return None,
    };
    Some(Sketch { mv: Some(Move::new(from, to)), ..plainer })
}

/// If a double step or a promotion lays the king open: the same move by a slider. The enemy king
/// steps aside, as the slider might check it.
fn with_a_slider(sketch: &Sketch, scene: &Position) -> Option<Sketch> {
    let mv = sketch.mv.filter(|_| sketch.path.is_empty())?;
    let is_special = matches!(MoveKind::of(scene, mv), MoveKind::DoubleStep | MoveKind::Promotion);
    let is_exposing = matches!(sketch.class, Class::Move(_, Some(Obstacle::Attack(_))));
    let role = if mv.from.file() == mv.to.file() { Role::Rook } else { Role::Bishop };
    let slider = sketch.with_role(mv.from, role).without(Bitboard::of(scene.king(!scene.side())));
    (is_special && is_exposing).then(|| Sketch { mv: Some(Move::new(mv.from, mv.to)), ..slider })
}
