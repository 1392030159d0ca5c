//! The tree of debugging information entries: types, functions and variables.

use std::collections::BTreeMap;

use gimli::{AttributeValue, DwAt, DwTag, constants as dw};
use goblin::elf::header::EM_AVR;

use super::{DwarfUnit, ElfFacts, Slice, lines, storage, text};
use crate::image::Address;
use crate::image::debug::{
    Block, DebugInfo, Function, LineRange, Member, Storage, Type, TypeId, Variable,
};

/// The most links to follow from an entry to its origin. An inlined copy links to its definition,
/// and that to its declaration; only a damaged file has a long chain.
const MOST_ORIGINS: usize = 8;

/// The entries whose names qualify those of their children in C++.
const SCOPES: [DwTag; 4] =
    [dw::DW_TAG_namespace, dw::DW_TAG_class_type, dw::DW_TAG_structure_type, dw::DW_TAG_union_type];

/// A DWARF entry, with its compilation unit.
#[derive(Clone, Copy)]
struct DwarfEntry<'e, 'a> {
    unit: DwarfUnit<'e, 'a>,
    raw: &'e gimli::DebuggingInformationEntry<Slice<'a>>,
}

impl DwarfEntry<'_, '_> {
    /// The entry's offset in the section, by which other entries refer to it.
    fn id(self) -> usize {
        self.unit.header.offset().0 + self.raw.offset().0
    }

    fn name(self) -> gimli::Result<Option<String>> {
        let name = self.raw.attr_value(dw::DW_AT_name).map(|name| self.unit.attr_string(name));
        Ok(name.transpose()?.map(text))
    }

    fn number(self, attribute: DwAt) -> Option<u32> {
        self.raw.attr_value(attribute)?.udata_value()?.try_into().ok()
    }

    fn constant(self) -> Option<i64> {
        let value = self.raw.attr_value(dw::DW_AT_const_value)?;
        value.udata_value().map(u64::cast_signed).or(value.sdata_value())
    }

    fn reference(self, attribute: DwAt) -> Option<usize> {
        match self.raw.attr_value(attribute)? {
            AttributeValue::UnitRef(offset) => self.unit.header.offset().0.checked_add(offset.0),
            AttributeValue::DebugInfoRef(offset) => Some(offset.0),
            _ => None,
        }
    }

    fn ty(self) -> Option<TypeId> {
        self.reference(dw::DW_AT_type).map(TypeId)
    }

    /// The type that this entry defines, without its members and dimensions.
    fn as_type(self) -> Option<Type> {
        let size = self.number(dw::DW_AT_byte_size).unwrap_or(0);
        // clang leaves out a pointer's size.
        let pointer = if size == 0 { self.unit.encoding().address_size.into() } else { size };
        Some(match self.raw.tag() {
            dw::DW_TAG_base_type => match self.raw.attr_value(dw::DW_AT_encoding)? {
                AttributeValue::Encoding(dw::DW_ATE_float) => Type::Opaque { size },
                AttributeValue::Encoding(dw::DW_ATE_signed | dw::DW_ATE_signed_char) => {
                    Type::Integer { size, is_signed: true }
                }
                _ => Type::Integer { size, is_signed: false },
            },
            dw::DW_TAG_enumeration_type => Type::Integer { size, is_signed: false },
            // A pointer into another address space, such as AVR flash, gets no target type.
            dw::DW_TAG_pointer_type if self.raw.has_attr(dw::DW_AT_address_class) => {
                Type::Pointer { size: pointer, target: None }
            }
            dw::DW_TAG_pointer_type => Type::Pointer { size: pointer, target: self.ty() },
            dw::DW_TAG_reference_type | dw::DW_TAG_rvalue_reference_type => {
                Type::Reference { size: pointer, target: self.ty()? }
            }
            dw::DW_TAG_array_type => Type::Array { element: self.ty()?, lengths: Vec::new() },
            dw::DW_TAG_structure_type | dw::DW_TAG_union_type | dw::DW_TAG_class_type => {
                Type::Record { size, members: Vec::new() }
            }
            dw::DW_TAG_typedef
            | dw::DW_TAG_const_type
            | dw::DW_TAG_volatile_type
            | dw::DW_TAG_atomic_type
            | dw::DW_TAG_restrict_type => Type::Alias(self.ty()?),
            _ => return None,
        })
    }

    fn as_member(self, name: String) -> Option<Member> {
        // DWARF 2 gives a member's offset as an expression that adds a constant.
        let added = || {
            let expression =
                self.raw.attr_value(dw::DW_AT_data_member_location)?.exprloc_value()?;
            match expression.operations(self.unit.encoding()).next().ok()?? {
                gimli::Operation::PlusConstant { value } => value.try_into().ok(),
                _ => None,
            }
        };
        // A virtual base class's offset is not a constant, so it is skipped. A union field has
        // offset 0.
        let offset: u32 = match self.raw.has_attr(dw::DW_AT_data_member_location) {
            true => self.number(dw::DW_AT_data_member_location).or_else(added)?,
            false => 0,
        };
        let bits = self.number(dw::DW_AT_bit_size);
        // Before DWARF 5, bit offsets count from the high end of the field's storage unit.
        let from_high_end = || {
            let unit_bits = self.number(dw::DW_AT_byte_size)?.checked_mul(8)?;
            unit_bits.checked_sub(self.number(dw::DW_AT_bit_offset)?)?.checked_sub(bits?)
        };
        let within = self.number(dw::DW_AT_data_bit_offset).or_else(from_high_end).unwrap_or(0);
        let bit_offset = offset.checked_mul(8)?.checked_add(within)?;
        Some(Member { name, ty: self.ty()?, bit_offset, bits, static_name: None })
    }
}

/// The attributes of a function's or variable's DWARF entry, and a link to its origin entry.
struct Declaration {
    name: Option<String>,
    /// The enclosing classes and namespaces, each followed by `::`.
    scope: String,
    ty: Option<TypeId>,
    /// The declaration's source file index and line number.
    line: Option<(usize, usize)>,
    origin: Option<usize>,
    /// For an inlined copy, the line of the call.
    call_line: Option<usize>,
}

/// The context that an entry gives its children.
#[derive(Clone, Default)]
struct Parent {
    id: usize,
    /// The index of the block that contains the children.
    block: Option<usize>,
    /// The classes and namespaces that enclose the children, each followed by `::`.
    scope: String,
}

/// Gathers the entries of all units. Names are filled in last, since references may lead forward.
pub struct EntryReader {
    pub info: DebugInfo,
    target: ElfFacts,
    constants: Vec<(String, i64)>,
    declarations: BTreeMap<usize, Declaration>,
    /// The DWARF entry id of each variable.
    variable_ids: Vec<usize>,
    /// The DWARF entry id of each block.
    block_ids: Vec<usize>,
}

impl EntryReader {
    pub fn new(target: ElfFacts) -> Self {
        Self {
            info: DebugInfo::default(),
            target,
            constants: Vec::new(),
            declarations: BTreeMap::new(),
            variable_ids: Vec::new(),
            block_ids: Vec::new(),
        }
    }

    pub fn read_unit(&mut self, unit: DwarfUnit<'_, '_>) -> gimli::Result<()> {
        let sources = lines::read(unit, self.target, &mut self.info)?;
        let mut above: Vec<Parent> = Vec::new();
        let mut entries = unit.entries();
        while let Some(raw) = entries.next_dfs()? {
            let entry = DwarfEntry { unit, raw };
            above.truncate(raw.depth().max(0).cast_unsigned());
            let Parent { id: parent, mut block, mut scope } =
                above.last().cloned().unwrap_or_default();
            let is_in_record =
                matches!(self.info.types.get(&TypeId(parent)), Some(Type::Record { .. }));
            match raw.tag() {
                dw::DW_TAG_subprogram
                | dw::DW_TAG_inlined_subroutine
                | dw::DW_TAG_lexical_block => {
                    self.declare(entry, &sources, &scope)?;
                    block = Some(self.add_block(entry, block)?);
                }
                dw::DW_TAG_member | dw::DW_TAG_variable
                    if is_in_record && raw.has_attr(dw::DW_AT_declaration) =>
                {
                    self.declare(entry, &sources, &scope)?;
                    self.add_static_member(entry, TypeId(parent), &scope)?;
                }
                dw::DW_TAG_variable | dw::DW_TAG_formal_parameter => {
                    self.declare(entry, &sources, &scope)?;
                    self.add_variable(entry, block)?;
                }
                _ => self.add_type(entry, TypeId(parent))?,
            }
            if SCOPES.contains(&raw.tag())
                && let Some(name) = entry.name()?
            {
                scope = format!("{scope}{name}::");
            }
            above.push(Parent { id: entry.id(), block, scope });
        }
        Ok(())
    }

    /// Adds a static member to its class. A separate entry gives its address, unless it is a
    /// constant.
    fn add_static_member(
        &mut self,
        entry: DwarfEntry<'_, '_>,
        class: TypeId,
        scope: &str,
    ) -> gimli::Result<()> {
        let Some((name, ty)) = entry.name()?.zip(entry.ty()) else { return Ok(()) };
        let whole = format!("{scope}{name}");
        let constant =
            entry.constant().map(|offset| Storage::Computed { base: Vec::new(), offset });
        let storage = Vec::from_iter(constant.map(|value| (Variable::EVERYWHERE, value)));
        let declared =
            Variable { name: name.clone(), ty, block: None, is_parameter: false, storage };
        self.info.qualified.entry(whole.clone()).or_insert(declared);
        if let Some(Type::Record { members, .. }) = self.info.types.get_mut(&class) {
            members.push(Member { name, ty, bit_offset: 0, bits: None, static_name: Some(whole) });
        }
        Ok(())
    }

    fn declare(
        &mut self,
        entry: DwarfEntry<'_, '_>,
        sources: &[Option<usize>],
        scope: &str,
    ) -> gimli::Result<()> {
        let source = match entry.raw.attr_value(dw::DW_AT_decl_file) {
            Some(AttributeValue::FileIndex(file)) => sources.get(file as usize).copied().flatten(),
            _ => None,
        };
        let origins = [dw::DW_AT_abstract_origin, dw::DW_AT_specification];
        let declaration = Declaration {
            name: entry.name()?,
            scope: scope.to_owned(),
            ty: entry.ty(),
            line: source.zip(entry.number(dw::DW_AT_decl_line).map(|line| line as usize)),
            call_line: entry.number(dw::DW_AT_call_line).map(|line| line as usize),
            origin: origins.into_iter().find_map(|attribute| entry.reference(attribute)),
        };
        self.declarations.insert(entry.id(), declaration);
        Ok(())
    }

    fn add_block(
        &mut self,
        entry: DwarfEntry<'_, '_>,
        parent: Option<usize>,
    ) -> gimli::Result<usize> {
        let mut block = Block { parent, ..Block::default() };
        let mut ranges = entry.unit.die_ranges(entry.raw)?;
        while let Some(range) = ranges.next()? {
            block.ranges.extend(self.target.code(range.begin, range.end));
        }
        // The blocks of a function that the linker has dropped have addresses just above 0.
        if parent.is_some_and(|parent| self.info.blocks[parent].ranges.is_empty()) {
            block.ranges.clear();
        }
        if entry.raw.tag() != dw::DW_TAG_lexical_block && !entry.raw.has_attr(dw::DW_AT_declaration)
        {
            let base = entry
                .raw
                .attr_value(dw::DW_AT_frame_base)
                .filter(|value| value.exprloc_value().is_some());
            let base = base.map(|base| storage::read(entry.unit, self.target, base)).transpose()?;
            block.function = Some(Function {
                name: String::new(),
                is_inlined: entry.raw.tag() == dw::DW_TAG_inlined_subroutine,
                frame_base: base.and_then(|mut base| base.pop()).map(|(_, base)| base),
            });
        }
        self.block_ids.push(entry.id());
        self.info.blocks.push(block);
        Ok(self.info.blocks.len() - 1)
    }

    fn add_variable(
        &mut self,
        entry: DwarfEntry<'_, '_>,
        block: Option<usize>,
    ) -> gimli::Result<()> {
        if entry.raw.has_attr(dw::DW_AT_declaration) {
            return Ok(());
        }
        let storage = match (entry.raw.attr_value(dw::DW_AT_location), entry.constant()) {
            (Some(location), _) => storage::read(entry.unit, self.target, location)?,
            (None, Some(offset)) => {
                vec![(Variable::EVERYWHERE, Storage::Computed { base: Vec::new(), offset })]
            }
            (None, None) => Vec::new(),
        };
        let is_parameter = entry.raw.tag() == dw::DW_TAG_formal_parameter;
        self.variable_ids.push(entry.id());
        let unnamed = Variable { name: String::new(), ty: TypeId(0), block, is_parameter, storage };
        self.info.variables.push(unnamed);
        Ok(())
    }

    /// Adds a type entry, or adds a member or dimension to the type `parent`.
    fn add_type(&mut self, entry: DwarfEntry<'_, '_>, parent: TypeId) -> gimli::Result<()> {
        match (entry.raw.tag(), self.info.types.get_mut(&parent)) {
            (dw::DW_TAG_member | dw::DW_TAG_inheritance, Some(Type::Record { members, .. })) => {
                members.extend(entry.as_member(entry.name()?.unwrap_or_default()));
            }
            (dw::DW_TAG_subrange_type, Some(Type::Array { lengths, .. })) => {
                let last = entry.number(dw::DW_AT_upper_bound).map(|last| last.saturating_add(1));
                lengths.push(entry.number(dw::DW_AT_count).or(last).unwrap_or(0));
            }
            (dw::DW_TAG_enumerator, Some(Type::Integer { is_signed, .. })) => {
                *is_signed |= entry.constant().is_some_and(i64::is_negative);
                self.constants.extend(entry.name()?.zip(entry.constant()));
            }
            _ => self.info.types.extend(entry.as_type().map(|ty| (TypeId(entry.id()), ty))),
        }
        Ok(())
    }

    /// Returns the finished debug information and the enumeration constants.
    pub fn finish(self) -> (DebugInfo, Vec<(String, i64)>) {
        let Self { mut info, declarations, .. } = self;
        let chain = |id| {
            let origin = |it: &&Declaration| declarations.get(&it.origin?);
            std::iter::successors(declarations.get(id), origin).take(MOST_ORIGINS)
        };
        let name = |id| chain(id).find_map(|origin| origin.name.clone()).unwrap_or_default();
        for (block, id) in info.blocks.iter_mut().zip(&self.block_ids) {
            // gcc may split a function and inline the part back into it, giving the function's own
            // first line as the call line. Treat that part as a plain block.
            let heading = chain(id).find_map(|origin| origin.line).map(|(_, number)| number);
            let call = declarations.get(id).and_then(|declaration| declaration.call_line);
            let name_of = |block: usize| name(&self.block_ids[block]);
            if call.is_some() && call == heading && block.parent.map(name_of) == Some(name(id)) {
                block.function = None;
            }
            if let Some(function) = &mut block.function {
                function.name = name(id);
                info.functions.insert(name(id));
            }
        }
        for (mut variable, id) in
            std::mem::take(&mut info.variables).into_iter().zip(&self.variable_ids)
        {
            let Some(ty) = chain(id).find_map(|origin| origin.ty) else { continue };
            variable.name = name(id);
            variable.ty = ty;
            let scope =
                chain(id).find(|origin| origin.name.is_some()).map_or("", |origin| &origin.scope);
            if !scope.is_empty() && variable.block.is_none() && !variable.storage.is_empty() {
                info.qualified.insert(format!("{scope}{}", variable.name), variable.clone());
            }
            // Of an AVR's variables, only those in flash lie in its image.
            if let [(_, Storage::Memory { base, offset })] = &variable.storage[..]
                && let Some((source, number)) = chain(id).find_map(|origin| origin.line)
                && base.is_empty()
                && let Some(Address(start)) = match self.target.machine {
                    EM_AVR => Address::of_tagged(*offset as u32),
                    _ => Some(Address(*offset as u32)),
                }
            {
                let bytes = start..start.saturating_add(info.size_of(&info.type_of(ty)));
                info.tables.push(LineRange { bytes, source, number, is_statement: false });
            }
            info.variables.push(variable);
        }
        (info, self.constants)
    }
}
