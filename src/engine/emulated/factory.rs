//! An emulated engine that is loaded, and ready to be started on any thread.

use std::sync::{Arc, Mutex};

use super::document::Table;
use super::layout::SquareMap;
use super::manifest::{Manifest, Profile};
use super::play::{Habits, Histories, LaterTest, Method};
use super::running::Running;
use super::script::Scope;
use super::{Description, manifest};
use crate::chess::{Color, Legality, Position, Rules};
use crate::cpu::{Family, MemoryMap, Model};
use crate::diagnostic::{Diagnostic, Diagnostics, Flaw};
use crate::engine::instance::Instance;
use crate::engine::search::Capabilities;
use crate::engine::{Access, EngineError, EngineFault, Factory, Options};
use crate::image::Image;
use crate::machine;
use crate::machine::{BuildError, Emulator, Machine, SharedObserver};

/// The machine code of an emulated engine, and the machine that it is for.
#[derive(Clone, Debug)]
pub struct Program {
    /// The CPU.
    pub model: &'static Model,
    /// The code and data, at their addresses in the machine, with every patch applied.
    pub image: Image,
    /// The machine's memory map.
    pub map: MemoryMap,
    /// The real machine's clock, if the manifest gives it.
    pub clock_hz: Option<u64>,
}

impl Program {
    /// An image on the machine of the manifest whose top-level keys are `root`.
    pub(super) fn read(root: Table<'_>, model: &'static Model, image: Image) -> Result<Self, Flaw> {
        let scope = Scope::new(model, &image.symbols);
        let clock_hz = root.optional("clock-hz", |node| scope.within(node, 1..=i64::MAX))?;
        let map = manifest::read_memory(root, &scope, &image)?;
        if let Err(error) = machine::check_fit(model, &map, &image) {
            return Err(root
                .get("memory")
                .unwrap_or(root.require("load")?)
                .flaw(error.to_string()));
        }
        Ok(Self { model, image, map, clock_hz: clock_hz.map(i64::cast_unsigned) })
    }
}

/// An engine that a manifest describes.
#[derive(Clone, Debug)]
pub struct Emulated {
    name: String,
    emulator: Emulator,
    program: Program,
    manifest: Arc<Manifest>,
    description: Arc<Description>,
    pub(super) harmless_read: Arc<Mutex<Option<EngineFault>>>,
    pub(super) histories: Histories,
    /// The only method to check the engine by. `None` means every method that it supports.
    method: Option<Method>,
}

impl Emulated {
    /// Loads a manifest's engine, and appends any warnings to `warnings`.
    pub fn load(
        name: &str,
        manifest: &Manifest,
        options: &Options,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self, Diagnostics> {
        let located = |flaw| manifest.error(flaw);
        let model = manifest.model().map_err(located)?;
        // Only our own cores have a console.
        let has_machine = manifest.root().map_err(located)?.get("machine").is_some();
        let has_machine = has_machine || manifest.root().map_err(located)?.get("play").is_some();
        let native = (has_machine && model.core.is_some()).then_some(Emulator::Native);
        let options = &Options { emulator: options.emulator.or(native), ..options.clone() };
        choose_emulator(model, options).map_err(refusal)?;
        let image = manifest::load(manifest, model, options, warnings)?;
        let model = model_for(&image, model)?;
        let emulator = choose_emulator(model, options).map_err(|error| {
            let why =
                "the ELF file has Thumb-2 code; our own core runs `-mcpu=cortex-m0plus` builds";
            refusal(error).with_help(why.to_owned())
        })?;
        // Only an ELF file can show that the code has no Thumb-2, which needs Unicorn.
        let may_need_unicorn = image.cpu.is_none() && model.unicorn == Some(Family::CortexM);
        let is_free = options.emulator.is_none() && Emulator::Unicorn.check(model).is_ok();
        let emulator = if may_need_unicorn && is_free { Emulator::Unicorn } else { emulator };
        let root = manifest.root().map_err(located)?;
        if root.get("search").or(root.get("play")).is_none() {
            root.require("moves").map_err(located)?;
        }
        Ok(Self::new(manifest, model, image, emulator)?.named(name))
    }

    /// The engine for a manifest and an image that is already loaded.
    pub(super) fn new(
        manifest: &Manifest,
        model: &'static Model,
        image: Image,
        emulator: Emulator,
    ) -> Result<Self, Diagnostic> {
        let (program, description) =
            compile(manifest, model, image).map_err(|flaw| manifest.error(flaw))?;
        let (manifest, description) = (Arc::new(manifest.clone()), Arc::new(description));
        let (name, harmless_read, histories, method) = Default::default();
        Ok(Self {
            name,
            emulator,
            program,
            manifest,
            description,
            harmless_read,
            histories,
            method,
        })
    }

    /// This engine, with the name that reports will use.
    #[must_use]
    pub fn named(self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self }
    }

    /// Makes this engine share `other`'s cache of checkpoints. Both manifests must write the same
    /// positions and type the same keys.
    #[must_use]
    pub fn with_histories_of(self, other: &Self) -> Self {
        Self { histories: other.histories.clone(), ..self }
    }

    /// The methods by which this engine is checked, the quickest first.
    pub fn methods(&self) -> Vec<Method> {
        let Some(habits) = self.habits() else { return vec![Method::Lists] };
        let has_list = Color::ALL.into_iter().any(|side| self.has_list(side));
        let offered = [
            (Method::Lists, has_list),
            (Method::Typed, habits.takes_positions),
            (Method::Replies, habits.takes_positions && habits.answers),
        ];
        let is_used =
            |&(method, has): &(Method, bool)| has && self.method.is_none_or(|only| only == method);
        offered.into_iter().filter(is_used).map(|(method, _)| method).collect()
    }

    /// A copy of this engine that is checked by one method only.
    #[must_use]
    pub fn by(&self, method: Method) -> Self {
        Self { method: Some(method), ..self.clone() }
    }

    /// Whether a colour's moves can be listed.
    pub fn has_list(&self, side: Color) -> bool {
        self.description.has_list(side)
    }

    /// Whether this colour's move list is read before the legality test `test` is applied, though
    /// the other colour's is read after it.
    pub fn lists_before(&self, test: LaterTest, side: Color) -> bool {
        self.description.lists_in_play().is_some_and(|play| play.later_tests(side).contains(&test))
    }

    /// Whether a colour's move list is legal, and not just pseudo-legal.
    pub fn has_legal_list(&self, side: Color) -> bool {
        self.has_list(side)
            && self.description.profile.rules.legality == Legality::Legal
            && !self.lists_before(LaterTest::Check, side)
    }

    /// How much of the engine's state a check can inspect.
    pub fn access(&self) -> Access {
        self.description.access
    }

    /// Whether move lists are read while the program plays, and not through `[moves]`.
    pub fn lists_in_play(&self) -> bool {
        self.description.lists_in_play().is_some()
    }

    /// How the program behaves when it is played, if its manifest has a `[play]`.
    pub fn habits(&self) -> Option<&Habits> {
        self.description.play.as_ref().map(|play| &play.habits)
    }

    /// The rules that the engine is checked against under one method.
    pub fn profile(&self, method: Method) -> &Profile {
        match (self.habits(), method) {
            (Some(habits), Method::Typed) => &habits.typed,
            (Some(habits), Method::Replies) => &habits.replies,
            _ => &self.description.profile,
        }
    }

    /// Whether the manifest lets the engine pass though some rules are not checked.
    pub fn allows_unchecked(&self) -> bool {
        self.description.allows_unchecked
    }

    /// The engine's code and memory map.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The position that the engine's games start from, if not the standard one.
    pub fn opening(&self) -> Option<Position> {
        self.description.opening
    }

    /// Whether the manifest lets the engine pass though it can represent very few positions.
    pub fn allows_skips(&self) -> bool {
        self.description.allows_skips
    }

    /// A copy of this engine with another memory image, such as one with a planted bug. Its code is
    /// not compiled, as it is seldom run for long.
    pub fn with_image(&self, image: Image) -> Self {
        let program = Program { image, map: self.program.map.clone(), ..self.program };
        let (manifest, description) = (self.manifest.clone(), self.description.clone());
        Self {
            name: self.name.clone(),
            emulator: self.emulator.interpreting(),
            program,
            manifest,
            description,
            harmless_read: Arc::default(),
            histories: Histories::default(),
            ..*self
        }
    }

    /// A copy of this engine whose code is not compiled, for trials that keep changing that code.
    pub fn interpreted(&self) -> Self {
        Self { emulator: self.emulator.interpreting(), ..self.clone() }
    }

    /// A copy of this engine on another emulator, if that emulator supports its CPU.
    pub fn on(&self, emulator: Emulator) -> Option<Self> {
        emulator.check(self.program.model).ok()?;
        Some(Self { emulator, ..self.clone() })
    }

    /// Starts one instance with an observer on its machine from before it boots.
    pub fn start_observed(&self, observer: SharedObserver) -> Result<Instance<'_>, EngineError> {
        let mut machine = self.machine()?;
        machine.observe(Some(observer));
        Ok(Instance::Emulated(Box::new(Running::new(self, machine))))
    }

    /// How the engine is driven.
    pub(super) fn description(&self) -> &Description {
        &self.description
    }

    /// A copy of this engine with another square numbering, if the manifest is valid with it.
    pub(super) fn with_squares(&self, map: &SquareMap) -> Option<Self> {
        let manifest =
            Manifest::clone(&self.manifest).with_lines(&format!("squares = {map}")).ok()?;
        let Program { model, image, .. } = &self.program;
        Some(Self::new(&manifest, model, image.clone(), self.emulator).ok()?.named(&self.name))
    }

    /// Builds a machine, and boots the engine on it.
    pub fn boot(&self) -> Result<Running<'_>, EngineError> {
        Ok(Running::new(self, self.machine()?))
    }

    pub(super) fn machine(&self) -> Result<Box<dyn Machine>, EngineError> {
        let Program { model, image, map, .. } = &self.program;
        let machine = machine::build(self.emulator, model, map, image);
        machine.map_err(|error| EngineError::Failed(error.to_string()))
    }
}

fn choose_emulator(model: &Model, options: &Options) -> Result<Emulator, BuildError> {
    let emulator = options.emulator.unwrap_or(Emulator::usual_for(model));
    emulator.check(model).map(|()| emulator)
}

/// The CPU that the manifest has `named`, or a larger one of its family if the image needs that.
fn model_for(image: &Image, named: &'static Model) -> Result<&'static Model, Diagnostic> {
    match image.cpu.and_then(crate::cpu::model) {
        Some(built) if built.unicorn.is_some() && built.unicorn == named.unicorn => {
            Ok(if built.core.is_none() { built } else { named })
        }
        Some(built) if built.name != named.name => Err(Diagnostic::error(format!(
            "the ELF file is built for `{}`, but the manifest's `cpu` is `{}`",
            built.name, named.name
        ))),
        _ => Ok(named),
    }
}

/// The error for an emulator that cannot run an engine.
fn refusal(error: BuildError) -> Diagnostic {
    let help = [
        "install cmake and libclang: on Debian, `apt-get install cmake libclang-dev`",
        "then, in retroperft's source, run `cargo install --path . --features unicorn`",
    ];
    let help = help.into_iter().filter(|_| matches!(error, BuildError::NoUnicorn));
    help.fold(Diagnostic::error(error.to_string()), |all, line| all.with_help(line.to_owned()))
}

fn compile(
    manifest: &Manifest,
    model: &'static Model,
    image: Image,
) -> Result<(Program, Description), Flaw> {
    let root = manifest.root()?;
    let mut program = Program::read(root, model, image)?;
    let description = Description::read(root, Scope::new(model, &program.image.symbols))?;
    program.map.stubbed_interrupts.extend(description.interrupts());
    Ok((program, description))
}

impl Factory for Emulated {
    fn name(&self) -> &str {
        &self.name
    }

    fn rules(&self) -> Rules {
        self.profile(self.method.unwrap_or(Method::Lists)).rules
    }

    fn start(&self) -> Result<Instance<'_>, EngineError> {
        Ok(Instance::Emulated(Box::new(self.boot()?)))
    }

    fn emulated(&self) -> Option<&Emulated> {
        Some(self)
    }

    fn search(&self) -> Option<Capabilities> {
        let by_play = self.habits().filter(|habits| habits.takes_positions && habits.answers);
        let by_play =
            by_play.map(|_| Capabilities { has_fixed_depth: true, ..Capabilities::default() });
        self.description.search.as_ref().map(|search| search.capabilities.clone()).or(by_play)
    }
}
