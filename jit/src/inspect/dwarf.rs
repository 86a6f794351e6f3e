//! A region's debug info as DWARF: its lines, its inlined frames, its variables, and how to unwind it.

use std::ops::Range;

use foldhash::HashMap;
use gimli::write::{
    Address, AttributeValue, CallFrameInstruction, CommonInformationEntry, DwarfUnit, EndianVec, Expression, FileId,
    FrameDescriptionEntry, FrameTable, LineProgram, LineString, Location, LocationList, RangeList, Sections,
    UnitEntryId,
};
use gimli::{DwAt, DwTag, Encoding, Format, LineEncoding, NativeEndian};
use spoor_vm::{Function, Tag, TagSet};

use super::debug_info::{DebugInfo, extend_spans};
use super::region::function_name;
use super::steps::{Role, Spot};
use super::trail::Scope;
use crate::backend::anatomy::Anatomy;
use crate::backend::lir::Register;

const ENCODING: Encoding = Encoding { format: Format::Dwarf32, version: 4, address_size: 8 };

fn column(anatomy: &Anatomy, register: Register) -> gimli::Register {
    gimli::Register((anatomy.dwarf_number)(register))
}

/// All compiled code runs in the trampoline's frame, so one step leads out of it, to what called the trampoline.
pub fn frame_table(info: &DebugInfo<'_>, address: u64, pointers: gimli::DwEhPe) -> FrameTable {
    let anatomy = info.compilation.assembler.cpu.anatomy();
    let encoding = Encoding { version: 1, ..ENCODING };
    let mut common = CommonInformationEntry::new(encoding, 1, -8, gimli::Register(anatomy.return_address));
    common.fde_address_encoding = pointers;
    common.add_instruction(CallFrameInstruction::Cfa(column(anatomy, anatomy.stack_pointer), anatomy.frame_bytes));
    for &(saved, offset) in anatomy.saved {
        common.add_instruction(CallFrameInstruction::Offset(gimli::Register(saved), offset));
    }
    let mut entry = FrameDescriptionEntry::new(Address::Constant(address), info.steps.code_bytes());
    for stretch in &info.steps.stretches {
        if let Role::CallEntry(pushed) = stretch.role {
            entry.add_instruction(stretch.span.start, CallFrameInstruction::CfaOffset(anatomy.frame_bytes + pushed));
            entry.add_instruction(stretch.span.end, CallFrameInstruction::CfaOffset(anatomy.frame_bytes));
        }
    }
    let mut table = FrameTable::default();
    let common = table.add_cie(common);
    table.add_fde(common, entry);
    table
}

pub fn sections(info: &DebugInfo<'_>, address: u64) -> gimli::write::Result<Sections<EndianVec<NativeEndian>>> {
    let mut writer = Writer { info, address, dwarf: DwarfUnit::new(ENCODING), scopes: HashMap::default() };
    writer.lines();
    writer.scopes();
    writer.variables();
    let mut sections = Sections::new(EndianVec::new(NativeEndian::default()));
    writer.dwarf.write(&mut sections)?;
    frame_table(info, address, gimli::DW_EH_PE_absptr).write_debug_frame(&mut sections.debug_frame)?;
    Ok(sections)
}

struct Writer<'a> {
    info: &'a DebugInfo<'a>,
    address: u64,
    dwarf: DwarfUnit,
    scopes: HashMap<Scope, UnitEntryId>,
}

/// DWARF's strings end at a zero, and a file's name is never empty.
fn plain(text: &[u8]) -> Vec<u8> {
    text.split(|&byte| byte == 0).next().filter(|text| !text.is_empty()).unwrap_or(b"?").into()
}

impl Writer<'_> {
    fn add(
        &mut self,
        parent: UnitEntryId,
        tag: DwTag,
        name: &str,
        attributes: &[(DwAt, AttributeValue)],
    ) -> UnitEntryId {
        let id = self.dwarf.unit.add(parent, tag);
        self.set(id, &[(gimli::DW_AT_name, AttributeValue::String(plain(name.as_bytes())))]);
        self.set(id, attributes);
        id
    }

    fn set(&mut self, id: UnitEntryId, attributes: &[(DwAt, AttributeValue)]) {
        attributes.iter().for_each(|(name, value)| self.dwarf.unit.get_mut(id).set(*name, value.clone()));
    }

    fn file(&mut self, function: &Function) -> FileId {
        let program = &mut self.dwarf.unit.line_program;
        program.add_file(LineString::String(plain(&function.prototype.file)), program.default_directory(), None)
    }

    fn lines(&mut self) {
        let (info, file) = (self.info, plain(&self.info.compilation.region.function.prototype.file));
        let [directory, name] = [b"/".into(), file.clone()].map(LineString::String);
        self.dwarf.unit.line_program = LineProgram::new(ENCODING, LineEncoding::default(), directory, None, name, None);
        self.dwarf.unit.line_program.begin_sequence(Some(Address::Constant(self.address)));
        for (span, origin) in info.origins() {
            let position = info.compilation.trail.position(origin);
            let file = self.file(position.function);
            let row = self.dwarf.unit.line_program.row();
            (row.address_offset, row.file, row.line) = (span.start.into(), file, position.op().line.into());
            self.dwarf.unit.line_program.generate_row();
        }
        self.dwarf.unit.line_program.end_sequence(info.steps.code_bytes().into());
        let root = self.dwarf.unit.root();
        self.set(root, &self.extent());
        // Of the languages that debuggers know, C has the nearest expressions.
        let language = AttributeValue::Language(gimli::DW_LANG_C);
        self.set(root, &[(gimli::DW_AT_name, AttributeValue::String(file)), (gimli::DW_AT_language, language)]);
    }

    /// Ranges of code count from the start of this.
    fn extent(&self) -> [(DwAt, AttributeValue); 2] {
        [
            (gimli::DW_AT_low_pc, AttributeValue::Address(Address::Constant(self.address))),
            (gimli::DW_AT_high_pc, AttributeValue::Udata(self.info.steps.code_bytes().into())),
        ]
    }

    fn scopes(&mut self) {
        let (trail, mut spans) = (self.info.compilation.trail, HashMap::<UnitEntryId, Vec<Range<u32>>>::default());
        for (span, origin) in self.info.origins() {
            let mut parent = self.dwarf.unit.root();
            for scope in trail.scopes(origin).collect::<Vec<_>>().into_iter().rev() {
                parent = self.scopes.get(&scope).copied().unwrap_or_else(|| self.add_scope(parent, scope));
                if scope.call.is_some() {
                    extend_spans(spans.entry(parent).or_default(), span.clone());
                }
            }
        }
        for (id, spans) in spans {
            let range =
                |span: Range<u32>| gimli::write::Range::OffsetPair { begin: span.start.into(), end: span.end.into() };
            let list = self.dwarf.unit.ranges.add(RangeList(spans.into_iter().map(range).collect()));
            self.set(id, &[(gimli::DW_AT_ranges, AttributeValue::RangeListRef(list))]);
        }
    }

    fn add_scope(&mut self, parent: UnitEntryId, scope: Scope) -> UnitEntryId {
        let name = function_name(scope.function);
        let id = match scope.call.map(|call| self.info.compilation.trail.position(call)) {
            None => self.add(parent, gimli::DW_TAG_subprogram, &name, &self.extent()),
            Some(call) => {
                let file = (gimli::DW_AT_call_file, AttributeValue::FileIndex(Some(self.file(call.function))));
                let line = (gimli::DW_AT_call_line, AttributeValue::Udata(call.op().line.into()));
                self.add(parent, gimli::DW_TAG_inlined_subroutine, &name, &[file, line])
            }
        };
        self.scopes.insert(scope, id);
        id
    }

    fn variables(&mut self) {
        let (info, root) = (self.info, self.dwarf.unit.root());
        let [int, float] = [("int", gimli::DW_ATE_signed), ("float", gimli::DW_ATE_float)].map(|(name, encoding)| {
            let size = (gimli::DW_AT_byte_size, AttributeValue::Udata(8));
            self.add(
                root,
                gimli::DW_TAG_base_type,
                name,
                &[size, (gimli::DW_AT_encoding, AttributeValue::Encoding(encoding))],
            )
        });
        let payload = self.add(root, gimli::DW_TAG_pointer_type, "payload", &[]);
        let mut locations = vec![Vec::new(); info.variables.list.len()];
        for (&(variable, spot), spans) in &info.locations {
            let data = self.expression(spot);
            let location = |span: &Range<u32>| Location::OffsetPair {
                begin: span.start.into(),
                end: span.end.into(),
                data: data.clone(),
            };
            locations[variable].extend(spans.iter().map(location));
        }
        for (variable, locations) in info.variables.list.iter().zip(locations) {
            let Some(&scope) = self.scopes.get(&variable.scope) else { continue };
            let kind = match (variable.tags & TagSet::MIXED).single() {
                Some(Tag::Int | Tag::Bool) => int,
                Some(Tag::Float) => float,
                _ => payload,
            };
            let id = self.add(
                scope,
                gimli::DW_TAG_variable,
                &variable.name,
                &[(gimli::DW_AT_type, AttributeValue::UnitRef(kind))],
            );
            if !locations.is_empty() {
                let list = self.dwarf.unit.locations.add(LocationList(locations));
                self.set(id, &[(gimli::DW_AT_location, AttributeValue::LocationListRef(list))]);
            }
        }
    }

    fn expression(&self, spot: Spot) -> Expression {
        let (anatomy, mut expression) = (self.info.compilation.assembler.cpu.anatomy(), Expression::new());
        match spot {
            Spot::Register(number) => expression.op_reg(column(anatomy, Register(number))),
            Spot::Spill(slot) => expression.op_breg(column(anatomy, anatomy.stack_pointer), 8 * i64::from(slot)),
            Spot::Frame(offset) | Spot::FrameAddress(offset) => {
                expression.op_breg(column(anatomy, anatomy.frame_register), offset.into())
            }
            Spot::Constant(bits) => expression.op_consts(bits),
        }
        if matches!(spot, Spot::Constant(_) | Spot::FrameAddress(_)) {
            expression.op(gimli::DW_OP_stack_value);
        }
        expression
    }
}
