//! Times the cases on standard input in Burn on wgpu, as runner.py does for Python's libraries.

use std::cell::RefCell;
use std::time::Instant;

use burn::prelude::*;
use burn::tensor::ops::ConvOptions;
use burn::tensor::{DType, IndexingUpdateOp, activation, module};
use serde::Deserialize;
use serde_json::json;

const BATCHES: usize = 5;
const BATCH_MILLISECONDS: f64 = 20.0;
const WARM_UP_MILLISECONDS: f64 = 300.0;

#[derive(Deserialize)]
struct Input {
    shape: Vec<usize>,
    dtype: String,
    limit: u32,
}

#[derive(Deserialize)]
struct Case {
    program: String,
    parameters: Vec<usize>,
    inputs: Vec<Input>,
    positions: Vec<usize>,
}

fn hashes(case: &Case, index: usize) -> impl Iterator<Item = u32> {
    let count: usize = case.inputs[index].shape.iter().product();
    (0..count).map(move |i| {
        let bits = ((i + 1009 * index) as u32).wrapping_mul(2654435761);
        (bits ^ (bits >> 15)).wrapping_mul(2246822519) >> 8
    })
}

/// With leading axes of size 1 up to the rank.
fn float_data(case: &Case, index: usize, rank: usize) -> TensorData {
    let given = &case.inputs[index].shape;
    let shape = [vec![1; rank - given.len()], given.clone()].concat();
    let numbers = hashes(case, index).map(|bits| bits as f32 / 8388608.0 - 1.0);
    TensorData::new(numbers.collect(), shape)
}

fn floats<const D: usize>(case: &Case, index: usize, device: &Device) -> Tensor<D> {
    let dtype = match case.inputs[index].dtype.as_str() {
        "float32" => DType::F32,
        "float16" => DType::F16,
        other => panic!("no {other}"),
    };
    Tensor::from_data(float_data(case, index, D), (device, dtype))
}

fn indices(case: &Case, device: &Device) -> Tensor<1, Int> {
    let Input { shape, limit, .. } = &case.inputs[1];
    let numbers = hashes(case, 1).map(|bits| (bits % limit) as i32);
    Tensor::from_data(TensorData::new(numbers.collect(), shape.clone()), device)
}

/// Its fusion drops a result that is freed before a flush.
fn time_calls<Result>(device: &Device, call: impl Fn() -> Result) -> f64 {
    let time_batch = |calls: usize| {
        let start = Instant::now();
        for _ in 0..calls {
            let _result = call();
            device.flush().unwrap();
        }
        device.sync().unwrap();
        start.elapsed().as_secs_f64() * 1e3
    };
    time_batch(1);
    let (mut calls, mut spent) = (1, 0.0);
    while spent < WARM_UP_MILLISECONDS {
        let time = time_batch(calls);
        spent += time;
        calls = (calls as f64 * BATCH_MILLISECONDS / time).ceil() as usize;
    }
    let mut times: Vec<f64> = (0..BATCHES).map(|_| time_batch(calls)).collect();
    times.sort_by(f64::total_cmp);
    times[BATCHES / 2] / calls as f64
}

fn measure<const D: usize>(device: &Device, call: impl Fn() -> Tensor<D>) -> (f64, TensorData) {
    (time_calls(device, &call), call().into_data())
}

fn run<const D: usize>(case: &Case, device: &Device) -> (f64, TensorData) {
    let p = &case.parameters;
    let input = |index| floats::<D>(case, index, device);
    let first = input(0);
    let a = || first.clone();
    match case.program.as_str() {
        "add" => {
            let b = input(1);
            measure(device, || a() + b.clone())
        }
        "add_transposed" => {
            let b = input(1);
            measure(device, || a() + b.clone().transpose())
        }
        "many_adds" => {
            let b = input(1);
            measure(device, || (0..1000).fold(a(), |total, _| total + b.clone()))
        }
        "chain" => {
            let (b, c) = (input(1), input(2));
            measure(device, || (a() * b.clone() + c.clone()).tanh() * 0.5)
        }
        "stepped" => measure(device, || a().slice_dim(D - 1, s![..;p[0] as isize])),
        "sum" if p.is_empty() => measure(device, || a().sum()),
        "sum" => measure(device, || a().sum_dim(p[0])),
        "max" => measure(device, || a().max_dim(p[0])),
        "argmax" => {
            let call = || a().argmax(p[0]);
            (time_calls(device, call), call().into_data())
        }
        "softmax" => measure(device, || activation::softmax(a(), p[0])),
        "layer_norm" => {
            let (scale, shift) = (floats(case, 1, device), floats(case, 2, device));
            let call = || module::layer_norm(a(), scale.clone(), Some(shift.clone()), 1e-5);
            measure(device, call)
        }
        // A permutation is a view until it is reshaped.
        "permute" => {
            let axes: [usize; D] = p.clone().try_into().unwrap();
            measure(device, || a().permute(axes).reshape([-1]))
        }
        "matmul" => {
            let is_vector = case.inputs[1].shape.len() == 1;
            let turned = |x: Tensor<D>, turns| if turns { x.transpose() } else { x };
            let left = turned(a(), p[0] == 1);
            let right = turned(input(1), p[1] == 1 || is_vector);
            measure(device, || left.clone().matmul(right.clone()))
        }
        "cumulative_sum" => measure(device, || a().cumsum(p[0])),
        "sort" => measure(device, || a().sort(D - 1)),
        "take" => {
            let rows = indices(case, device);
            measure(device, || a().select(0, rows.clone()))
        }
        "scatter_add" => {
            let rows = indices(case, device);
            let mut shape = first.dims();
            shape[0] = p[0];
            let zeros = || Tensor::<D>::zeros(shape, device);
            let call = || zeros().select_assign(0, rows.clone(), a(), IndexingUpdateOp::Add);
            measure(device, call)
        }
        "conv" => {
            let [x, weight] = [0, 1].map(|index| floats(case, index, device));
            let options = ConvOptions::new([1, 1], [p[0], p[0]], [1, 1], 1);
            let call = || module::conv2d(x.clone(), weight.clone(), None, options.clone());
            measure(device, call)
        }
        "attention" => {
            let inputs = [0, 1, 2].map(|index| floats(case, index, device));
            measure(device, || {
                let [query, key, value] = inputs.clone();
                module::attention(query, key, value, None, None, Default::default())
            })
        }
        "upload" => {
            let data = float_data(case, 0, D);
            measure(device, || Tensor::<D>::from_data(data.clone(), device))
        }
        // Its bytes stay in a mapped buffer until they are copied.
        "download" => {
            let target = RefCell::new(vec![0; 4 * first.shape().num_elements()]);
            let call = || {
                target
                    .borrow_mut()
                    .copy_from_slice(a().into_data().as_bytes())
            };
            (time_calls(device, call), a().into_data())
        }
        other => panic!("no {other}"),
    }
}

fn main() {
    let device = Device::wgpu(Default::default());
    for line in std::io::stdin().lines() {
        let case: Case = serde_json::from_str(&line.unwrap()).unwrap();
        let rank = case.inputs.iter().map(|input| input.shape.len()).max();
        let (milliseconds, result) = match rank {
            Some(1) => run::<1>(&case, &device),
            Some(2) => run::<2>(&case, &device),
            Some(3) => run::<3>(&case, &device),
            Some(4) => run::<4>(&case, &device),
            _ => run::<6>(&case, &device),
        };
        let numbers: Vec<f32> = result.iter().collect();
        let samples: Vec<f32> = case.positions.iter().map(|&at| numbers[at]).collect();
        println!(
            "{}",
            json!({"milliseconds": milliseconds, "samples": samples})
        );
    }
}
