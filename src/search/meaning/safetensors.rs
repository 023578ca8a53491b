//! Reads a safetensors file: the length of a JSON header, the header, and then the numbers.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use memmap2::Mmap;
use ndarray::{Array1, Array2};
use serde::Deserialize;
use serde_json::{Map, Value};

const HEADER_LENGTH_BYTES: usize = size_of::<u64>();

pub struct Safetensors {
    bytes: Mmap,
    header: Map<String, Value>,
    data_start: usize,
}

#[derive(Deserialize)]
struct TensorHeader {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: [usize; 2],
}

impl Safetensors {
    pub fn new(bytes: Mmap) -> Result<Self> {
        let (length, rest) = bytes.split_first_chunk().context("the weights have no header")?;
        let length = usize::try_from(u64::from_le_bytes(*length))?;
        let header = serde_json::from_slice(rest.get(..length).context("the header is cut off")?)?;
        Ok(Self { bytes, header, data_start: HEADER_LENGTH_BYTES + length })
    }

    pub fn vector(&self, name: &str, length: usize) -> Result<Array1<f32>> {
        Ok(self.floats(self.locate(name, &[length])?).collect())
    }

    pub fn matrix(&self, name: &str, rows: usize, columns: usize) -> Result<Array2<f32>> {
        let numbers = self.floats(self.locate(name, &[rows, columns])?).collect();
        Ok(Array2::from_shape_vec((rows, columns), numbers)?)
    }

    /// Gives the place of a tensor's bytes, after checking that they are floats of this shape.
    pub fn locate(&self, name: &str, shape: &[usize]) -> Result<Range<usize>> {
        let entry = self.header.get(name).with_context(|| format!("the weights lack {name}"))?;
        let tensor = TensorHeader::deserialize(entry)?;
        let [start, end] = tensor.data_offsets.map(|offset| offset.saturating_add(self.data_start));
        let size = shape.iter().product::<usize>() * size_of::<f32>();
        ensure!(tensor.dtype == "F32" && tensor.shape == shape, "{name} has another shape");
        ensure!(self.bytes.get(start..end).is_some_and(|it| it.len() == size), "{name} is cut off");
        Ok(start..end)
    }

    /// `place` is what [`Self::locate`] gave, or a part of it.
    pub fn floats(&self, place: Range<usize>) -> impl Iterator<Item = f32> {
        self.bytes[place].as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes))
    }
}
